//! Naming a formula's components, and what they cost.

use super::catalogue::{CATALOGUE, look_up};
use super::keys::{Group, Material, Ritual, Rules};
use crate::keys::{Problems, spelling};
use crate::words::{list, quoted};

pub(super) struct Component {
    pub(super) potency: i32,
    pub(super) named: Option<(String, Group)>,
    price: Option<f64>,
}

/// The formula's components, with the names that `ritual.materials` gives them.
pub(super) fn components(
    potencies: &[i32],
    ritual: &Ritual,
    problems: &mut Problems,
) -> Vec<Component> {
    let mut components: Vec<_> =
        potencies.iter().map(|&potency| Component { potency, named: None, price: None }).collect();
    let Some(materials) = &ritual.materials else { return components };
    let listed: Vec<Component> =
        materials.iter().filter_map(|material| identify(material, problems)).collect();

    let mut given: Vec<i32> = listed.iter().map(|material| material.potency).collect();
    given.sort_unstable();
    problems.forbid(
        listed.len() == materials.len() && given != potencies && !ritual.estimate_unlisted,
        "ritual.materials",
        || {
            let has = if given.is_empty() { "none".to_string() } else { list(&given, "and") };
            format!(
                "the formula needs potencies {}, but the materials have {has}",
                list(potencies, "and")
            )
        },
        "change the materials to match, or set `estimate_unlisted = true` to estimate the others",
    );
    for material in listed {
        if let Some(place) =
            components.iter_mut().find(|c| c.named.is_none() && c.potency == material.potency)
        {
            *place = material;
        }
    }
    components
}

fn identify(material: &Material, problems: &mut Problems) -> Option<Component> {
    let mut entries = look_up(&material.name);
    entries.retain(|entry| material.group.is_none_or(|group| group == entry.group));
    let name = quoted(&material.name);
    let (group, potency) = match (material.group.zip(material.potency), entries.as_slice()) {
        (Some(both), _) => both,
        (None, [entry]) => (entry.group, material.potency.unwrap_or(entry.potency)),
        (None, []) => {
            let nearest =
                spelling::nearest(&material.name, CATALOGUE.iter().map(|entry| entry.name));
            let meant =
                nearest.map(|name| format!("did you mean `{name}`? If not, ")).unwrap_or_default();
            let rule = format!(
                "{name} is not in the source's lists{}",
                material.group.map_or(String::new(), |g| format!(" of the group {g}"))
            );
            problems.add(
                "ritual.materials",
                rule,
                format!("{meant}give it a `group` and a `potency`"),
            );
            return None;
        }
        (None, several) => {
            let groups = list(several.iter().map(|entry| entry.group), "and");
            problems.add(
                "ritual.materials",
                format!("{name} is listed under {groups}"),
                "give it a `group`",
            );
            return None;
        }
    };
    Some(Component { potency, named: Some((material.name.clone(), group)), price: material.price })
}

/// Every potency divides this, so the estimates are whole numbers of its parts.
const PARTS: f64 = 420.0;

impl Component {
    fn price_in_parts(&self, rules: &Rules) -> f64 {
        let shared_by = if rules.price_shared { self.potency } else { 1 };
        let estimate = rules.price_base.powi(self.potency) * (PARTS / f64::from(shared_by));
        self.price.map_or(estimate, |price| price * PARTS)
    }

    pub(super) fn silver(&self, rules: &Rules) -> f64 {
        self.price_in_parts(rules) / PARTS
    }
}

/// Summed exactly, then rounded once to a whole sp, halves up.
pub(super) fn price(components: &[Component], discount: f64, rules: &Rules) -> f64 {
    let parts: f64 = components.iter().map(|component| component.price_in_parts(rules)).sum();
    (parts * (1.0 - discount) / PARTS).round()
}

/// The groups that supply more than one component. A downgraded pair counts as one.
pub(super) fn repeated_groups(components: &[Component], ritual: &Ritual) -> Vec<Group> {
    let mut by_group = std::collections::BTreeMap::<Group, Vec<i32>>::new();
    for component in components {
        if let Some((_, group)) = component.named {
            by_group.entry(group).or_default().push(component.potency);
        }
    }
    let mut pairs = ritual.downgrades;
    by_group.retain(|_, potencies| {
        let is_pair = pairs > 0 && *potencies == [ritual.tier - 1; 2];
        pairs -= i32::from(is_pair);
        potencies.len() > 1 && !is_pair
    });
    by_group.into_keys().collect()
}
