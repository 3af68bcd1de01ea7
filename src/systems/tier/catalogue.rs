//! The materials that the source names, by group and potency.

use super::keys::Group::{self, *};
use crate::keys::spelling::folded;
use std::sync::LazyLock;

/// For each group, the names of potency 1 to 7. Where the source misspells one, both spellings are here.
const LISTS: [(Group, [&str; 7]); 8] = [
    (
        Metal,
        [
            "Copper, Tin, Iron, Nickel, Zinc, Zink, Lead",
            "Silver, Mercury, Quicksilver, Brass, Bronze, Cast Iron, Aluminum",
            "Gold, Steel, Pewter, Aluminum alloy",
            "Platinum, Electrum, Stainless Steel",
            "Mithril, Orichlem",
            "Adamantine, Chromium",
            "Tallon",
        ],
    ),
    (
        Gem,
        [
            "Quartz, Chrysoprase, Hematite, Amazonite, Turquoise",
            "Agate, Coral, Bloodstone, Serpentine, Amber, Jade",
            "Onyx, Jasper, Pearl, Moonstone, Alexandrite",
            "Black Pearl, Garnet, Fluorite, Beryl, Peridot, Aquamarine",
            "Opal, Amethyst, Topaz",
            "Emerald, Sapphire, Ruby, Diamond, Large Diamond, Black Diamond",
            "Nephrite, Fatestone",
        ],
    ),
    (
        Herb,
        [
            "Jutter Vine, Horseweed, Healwell, Footleaf, Rose, Cow-Wheat",
            "Bull-rush, Featherfew, Cow Parsnip, Blackroot, Spidewart",
            "Birthnot, Tamariske, Tamariske Herb juice, Mandrake, Nightshade, Wolf's Bane",
            "Elvish Galingale, Throw-Waxe, Belramba, Black Rose, Nightcall",
            "Trebas, Bilberry, Silverthorn, Caffar, Tempin",
            "Silver Tree, Jer-Mook",
            "Hell flower",
        ],
    ),
    (
        Alchemy,
        [
            "Whitewash, Lacquer, Pesticide, Soap, Glue",
            "Perfume, Acid, Rubbing Alcohol, Strong Glue, Embalming Fluid, Ink",
            "Alchemist Fire, Glow Tube, Sneezing Dust, Strong Acid",
            "Metal Enamel, Love Drops Ointment, Dust of Madness",
            "Love potion, Potion of Climbing, Oil of Slipperiness, Potion of Healing",
            "Potion of Heroism, Potion of Speed, Potion of Longevity",
            "Angel Tears, Angel Tiers",
        ],
    ),
    (
        CreaturePart,
        [
            "Dog, Cat, Cow, Raven, Shark, Snake",
            "Lion, Tiger, Kangaroo, Eagle, Sea snake, Bear, Pelican",
            "Giant Ape, Gorilla, Snow tiger, Show tiger, Albino alligator, Whale, Glow worm extract",
            "Giant Dragonfly, Wyvern, Giant Ant, Mammoth",
            "Giant, Manticore, Pegasus, Pegasi, Stirge, Elf, Elves, Centaur",
            "Cockatrice, Dragon, Fairy, Fairies, Griffon, Hydra",
            "Demon, Devil, Angel, Astral Dragon",
        ],
    ),
    (
        LifeEssence,
        [
            "Oak tree, Oak, Redwood, 100 year old Oak tree, 100 year old Redwood",
            "Rat, Beaver, Bee colony, Termite colony",
            "Lion, Tiger, Elephant, Whale, Rhino, Rino",
            "Kobold, Orc, Lizardman, Lizardmen, Troglodyte",
            "Human, Gnome, Dwarf, Dwarves, Elf, Elves",
            "Dragon, Fairy, Fairies, Unicorn",
            "Devil, Demon, Angel",
        ],
    ),
    (
        NaturalEnergy,
        [
            "Moonlight, Campfire, Gravity, Strong wind",
            "Sunlight, Bonfire, Audible explosion, Rain storm",
            "Lava, House Fire, Dragon Roar, Steam vent",
            "Lightning Strike, City wide fire, Thunderstorm, Blizzard",
            "Tornado, Volcanic Explosion, Radiation, Waterspout",
            "Hurricane, Firestorm, Earthquake, Meteor Strike",
            "Cataclysmic event",
        ],
    ),
    (
        Worked,
        [
            "Worked cloth, Embroidered cloth, Evaluated leather, Evaluated wooden implement, Evaluated stone",
            "Metal tool, Wood tool, Metal & wood tool, Rare worked stone, Rare cooked good, Complex diagram",
            "Multi-colored work of art, Multi-colored works of art, Glasswork, Master-quality tool, Specialized alloyed metal tool",
            "Custom jewelry, Custom jewellery, Cold-forged metal item, Crafted in complete darkness",
            "Forged in a volcano, Crafted in permafrost, Crafted underwater",
            "Dragon-Fire forged, Fairy-made item",
            "Created on a different plane",
        ],
    ),
];

pub(super) struct Entry {
    pub(super) name: &'static str,
    pub(super) group: Group,
    pub(super) potency: i32,
    key: String,
}

pub(super) static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for (group, lists) in LISTS {
        for (potency, names) in (1..).zip(lists) {
            entries.extend(names.split(", ").map(|name| Entry {
                name,
                group,
                potency,
                key: key(name),
            }));
        }
    }
    entries
});

/// "Garnets" is "Garnet".
fn key(name: &str) -> String {
    folded(name).trim_end_matches('s').to_string()
}

/// The entries of this name: more than one if it is in several groups.
pub(super) fn look_up(name: &str) -> Vec<&'static Entry> {
    let key = key(name);
    CATALOGUE.iter().filter(|entry| entry.key == key).collect()
}
