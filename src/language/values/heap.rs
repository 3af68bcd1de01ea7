//! The heap holds the values that do not fit in a word.
//!
//! Immutable values are interned, in layers: the rulebook's literals and its constants, then the
//! scenario's, the program's, and last the interpreter's own. Mutable containers lie in an arena,
//! and are never hashed.

use super::word::{Tag, Word};
use crate::language::limits::{DEEPEST, MOST_ITEMS, MOST_WORK_UNROLLED};
use crate::language::mistake::{Evaluated, fault};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// An object takes the room of about this many items, beside those that it holds.
const OVERHEAD: usize = 4;
/// The memory of containers is used again only while they hold no more items than this.
const MOST_REUSED: usize = 4096;

/// A symbol is an outcome or a metric, numbered in the order of declaration. It borrows its name
/// from the heap.
#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Symbol<'a> {
    pub(in crate::language) number: usize,
    pub(in crate::language) name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::language) enum Kind {
    Tuple,
    List,
    Range,
    Set,
    Dict,
    Counter,
    DefaultDict,
    /// Each of the three views holds its dict as its only item.
    Keys,
    Values,
    Entries,
    /// A loop over a dict, a set or a view holds that, and the length that it must keep.
    Cursor,
}

impl Kind {
    pub(super) const ALL: [Self; 11] = {
        use Kind::*;
        [Tuple, List, Range, Set, Dict, Counter, DefaultDict, Keys, Values, Entries, Cursor]
    };

    pub(in crate::language) fn is_a_sequence(self) -> bool {
        matches!(self, Self::Tuple | Self::List | Self::Range)
    }

    pub(in crate::language) fn is_a_dict(self) -> bool {
        matches!(self, Self::Dict | Self::Counter | Self::DefaultDict)
    }

    pub(super) fn is_a_view(self) -> bool {
        matches!(self, Self::Keys | Self::Values | Self::Entries)
    }
}

/// A detail says how much of a container can affect play. A saved state keeps no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::language) enum Detail {
    Length,
    Contents,
    Order,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::language) struct Collection {
    pub(in crate::language) kind: Kind,
    pub(in crate::language) detail: Detail,
    depth: u8,
    /// A set keeps its items sorted, and a dict's items are its keys.
    pub(in crate::language) items: Vec<Word>,
    /// A dict has the entry of each key here.
    pub(in crate::language) entries: Vec<Word>,
    /// A `defaultdict` copies this value for each new key.
    pub(super) default: Word,
}

impl Collection {
    pub(super) fn new(kind: Kind, items: Vec<Word>) -> Self {
        let (entries, default) = (Vec::new(), Word::NONE);
        Self { kind, detail: Detail::Order, depth: 1, items, entries, default }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        self.items.iter().chain(&self.entries).copied()
    }

    pub(super) fn words_mut(&mut self) -> impl Iterator<Item = &mut Word> {
        self.items.iter_mut().chain(&mut self.entries)
    }

    fn size(&self) -> usize {
        OVERHEAD + self.items.len() + self.entries.len()
    }
}

/// The items tell nearly all collections apart.
impl Hash for Collection {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words().for_each(|word| word.hash(hasher));
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Object {
    Unset,
    None,
    Outcome(usize, Box<str>),
    Metric(usize, Box<str>),
    Whole(i64),
    /// A decimal is kept as the bits of a finite `f64`, so that it can be hashed.
    Decimal(u64),
    Text(Box<str>),
    Collection(Collection),
}

/// A value is a decoded word, which borrows from its heap.
#[derive(Clone, Copy)]
pub(in crate::language) enum Value<'a> {
    Unset,
    None,
    Truth(bool),
    Whole(i64),
    Decimal(f64),
    Outcome(Symbol<'a>),
    Metric(Symbol<'a>),
    Text(&'a str),
    Collection(&'a Collection),
    Hidden,
}

#[derive(Debug, Default)]
struct HeapLayer {
    objects: Vec<Object>,
    /// Each object has its hash and its word here.
    words: HashTable<(u64, Word)>,
}

impl HeapLayer {
    fn find(&self, object: &Object, hash: u64) -> Option<Word> {
        let is_it = |&(known, word): &(u64, Word)| {
            known == hash && self.objects[word.layer_and_index().1] == *object
        };
        self.words.find(hash, is_it).map(|&(_, word)| word)
    }
}

/// Constants are finished layers, which any number of heaps can share.
#[derive(Clone, Debug, Default)]
pub(in crate::language) struct Constants(Vec<Arc<HeapLayer>>);

#[derive(Default)]
pub(in crate::language) struct Heap {
    shared: Constants,
    own: HeapLayer,
    own_size: usize,
    pub(super) containers: Vec<Collection>,
    containers_size: usize,
    spare_vectors: Vec<Vec<Word>>,
    /// The builtins count their operations here, until the interpreter takes the count.
    work: Cell<u64>,
}

impl Heap {
    /// Starts the first layer.
    pub(in crate::language) fn new() -> Self {
        let mut heap = Self::default();
        heap.intern(Tag::Unique, Object::Unset);
        heap.intern(Tag::Unique, Object::None);
        heap
    }

    /// Starts a further layer.
    pub(in crate::language) fn on(constants: &Constants) -> Self {
        Self { shared: constants.clone(), ..Self::default() }
    }

    /// Starts an empty heap on the same layers.
    pub(in crate::language) fn beside(&self) -> Self {
        Self::on(&self.shared)
    }

    pub(in crate::language) fn into_constants(mut self) -> Constants {
        self.shared.0.push(self.own.into());
        self.shared
    }

    pub(in crate::language) fn shared_layers(&self) -> usize {
        self.shared.0.len()
    }

    /// Counts the items beyond the shared layers, whether or not they are garbage.
    #[inline]
    pub(in crate::language) fn size(&self) -> usize {
        self.own_size + self.containers_size
    }

    /// No word of a container may be used after this call.
    #[inline]
    pub(in crate::language) fn drop_containers(&mut self) {
        if std::mem::take(&mut self.containers_size) > MOST_REUSED {
            (self.containers, self.spare_vectors) = Default::default();
        }
        while let Some(container) = self.containers.pop() {
            self.recycle(container.items);
        }
    }

    /// Only numbers and the words of the shared layers may be used after this call.
    pub(in crate::language) fn clear(&mut self) {
        *self = self.beside();
    }

    #[inline]
    pub(in crate::language) fn has_containers(&self) -> bool {
        !self.containers.is_empty()
    }

    #[inline]
    pub(in crate::language) fn count_containers(&self) -> usize {
        self.containers.len()
    }

    /// Counts some work, and stops one operation that takes too much, as it may on lists that hold
    /// each other.
    #[inline]
    pub(super) fn spend(&self, work: usize) -> Evaluated<()> {
        self.work.set(self.work.get() + work as u64);
        if self.work.get() <= MOST_WORK_UNROLLED {
            return Ok(());
        }
        fault("this takes over 10 million operations, which is the limit", "use shorter lists")
    }

    #[inline]
    pub(in crate::language) fn take_work(&self) -> u64 {
        self.work.take()
    }

    /// Returns an empty vector, which has memory already if any is spare.
    #[inline]
    pub(in crate::language) fn vector(&mut self) -> Vec<Word> {
        self.spare_vectors.pop().unwrap_or_default()
    }

    #[inline]
    fn recycle(&mut self, mut vector: Vec<Word>) {
        if self.spare_vectors.len() < MOST_REUSED / OVERHEAD && vector.capacity() <= MOST_REUSED {
            vector.clear();
            self.spare_vectors.push(vector);
        }
    }

    fn intern(&mut self, tag: Tag, object: Object) -> Word {
        let hash = FxBuildHasher.hash_one(&object);
        let shared = self.shared.0.iter().find_map(|layer| layer.find(&object, hash));
        if let Some(word) = shared.or_else(|| self.own.find(&object, hash)) {
            if let Object::Collection(collection) = object {
                self.recycle(collection.items);
            }
            return word;
        }
        self.own_size += match &object {
            Object::Text(text) => OVERHEAD + text.len(),
            Object::Collection(collection) => collection.size(),
            _ => OVERHEAD,
        };
        let word = Word::interned(tag, self.shared_layers(), self.own.objects.len());
        self.own.words.insert_unique(hash, (hash, word), |known| known.0);
        self.own.objects.push(object);
        word
    }

    #[inline]
    pub(in crate::language) fn whole(&mut self, whole: i64) -> Word {
        Word::whole(whole).unwrap_or_else(|| self.intern(Tag::Unique, Object::Whole(whole)))
    }

    pub(in crate::language) fn decimal(&mut self, decimal: f64) -> Evaluated<Word> {
        if !decimal.is_finite() {
            return super::numbers::too_large();
        }
        Ok(self.intern(Tag::Interned, Object::Decimal(decimal.to_bits())))
    }

    pub(in crate::language) fn text(&mut self, text: &str) -> Evaluated<Word> {
        within_limit(text.len())?;
        self.spend(OVERHEAD + text.len())?;
        Ok(self.intern(Tag::Unique, Object::Text(text.into())))
    }

    pub(in crate::language) fn outcome(&mut self, symbol: Symbol) -> Word {
        self.intern(Tag::Unique, Object::Outcome(symbol.number, symbol.name.into()))
    }

    pub(in crate::language) fn metric(&mut self, symbol: Symbol) -> Word {
        self.intern(Tag::Unique, Object::Metric(symbol.number, symbol.name.into()))
    }

    /// Makes a collection of items that need no sorting. It is interned if nothing in it can ever
    /// change.
    #[inline]
    pub(in crate::language) fn collect(&mut self, kind: Kind, items: Vec<Word>) -> Evaluated<Word> {
        let is_fixed = matches!(kind, Kind::Tuple | Kind::Range)
            && !items.iter().any(|item| item.is_a_container());
        let collection = Collection::new(kind, items);
        if is_fixed { self.frozen(collection) } else { self.container(collection) }
    }

    #[inline]
    pub(super) fn container(&mut self, mut collection: Collection) -> Evaluated<Word> {
        self.measure(&mut collection, Word::is_a_container)?;
        self.containers_size += collection.size();
        self.containers.push(collection);
        Ok(Word::new(Tag::Container, self.containers.len() - 1))
    }

    /// Returns the word of a container before its items are known, since they may hold it.
    #[inline]
    pub(super) fn reserve(&mut self) -> Word {
        self.containers.push(Collection::new(Kind::List, Vec::new()));
        Word::new(Tag::Container, self.containers.len() - 1)
    }

    #[inline]
    pub(super) fn fill(&mut self, word: Word, mut collection: Collection) -> Evaluated<()> {
        self.measure(&mut collection, Word::is_a_container)?;
        self.containers_size += collection.size();
        self.containers[word.payload() as usize] = collection;
        Ok(())
    }

    /// Interns a collection that holds no container.
    pub(super) fn frozen(&mut self, mut collection: Collection) -> Evaluated<Word> {
        self.measure(&mut collection, |word| word.number().is_none())?;
        let is_unique = collection.kind == Kind::Tuple && collection.words().all(Word::is_unique);
        let tag = if is_unique { Tag::Unique } else { Tag::Interned };
        Ok(self.intern(tag, Object::Collection(collection)))
    }

    /// Checks a new collection against the limits, and gives it its depth.
    #[inline]
    fn measure(&self, new: &mut Collection, may_nest: impl Fn(Word) -> bool) -> Evaluated<()> {
        within_limit(new.items.len())?;
        if new.items.iter().fold(!new.entries.is_empty(), |any, &word| any | may_nest(word)) {
            let depths = new.words().filter_map(|word| Some(self.collection(word)?.depth));
            new.depth = 1 + depths.max().unwrap_or(0);
            within_depth(new.depth.into())?;
        }
        self.spend(new.size())
    }

    #[inline(always)]
    fn object(&self, word: Word) -> &Object {
        let (layer, index) = word.layer_and_index();
        &self.shared.0.get(layer).map_or(&self.own, |shared| shared).objects[index]
    }

    #[inline]
    pub(in crate::language) fn value(&self, word: Word) -> Value<'_> {
        match word.tag() {
            Tag::Whole => Value::Whole(word.payload()),
            Tag::Truth => Value::Truth(word.payload() == 1),
            Tag::Container => Value::Collection(&self.containers[word.payload() as usize]),
            Tag::Hidden | Tag::Reference | Tag::Header => Value::Hidden,
            Tag::Unique | Tag::Interned => match self.object(word) {
                Object::Unset => Value::Unset,
                Object::None => Value::None,
                &Object::Outcome(number, ref name) => Value::Outcome(Symbol { number, name }),
                &Object::Metric(number, ref name) => Value::Metric(Symbol { number, name }),
                Object::Whole(whole) => Value::Whole(*whole),
                Object::Decimal(bits) => Value::Decimal(f64::from_bits(*bits)),
                Object::Text(text) => Value::Text(text),
                Object::Collection(collection) => Value::Collection(collection),
            },
        }
    }

    #[inline(always)]
    pub(in crate::language) fn collection(&self, word: Word) -> Option<&Collection> {
        if word.is_a_container() {
            return self.containers.get(word.payload() as usize);
        }
        if word.is_interned()
            && let Object::Collection(it) = self.object(word)
        {
            Some(it)
        } else {
            None
        }
    }

    #[inline(always)]
    pub(in crate::language) fn as_an_outcome(&self, word: Word) -> Option<Symbol<'_>> {
        if word.is_interned()
            && let &Object::Outcome(number, ref name) = self.object(word)
        {
            Some(Symbol { number, name })
        } else {
            None
        }
    }

    #[inline]
    pub(in crate::language) fn kind(&self, word: Word) -> Option<Kind> {
        self.collection(word).map(|collection| collection.kind)
    }

    /// A value that is no collection has no items.
    #[inline]
    pub(in crate::language) fn items(&self, word: Word) -> &[Word] {
        self.collection(word).map_or(&[], |collection| &collection.items)
    }

    /// Returns the items of a tuple, a list or a range.
    #[inline(always)]
    pub(in crate::language) fn sequence(&self, word: Word) -> Option<&[Word]> {
        self.collection(word).filter(|it| it.kind.is_a_sequence()).map(|it| it.items.as_slice())
    }

    pub(in crate::language) fn as_text(&self, word: Word) -> Option<&str> {
        if let Value::Text(text) = self.value(word) { Some(text) } else { None }
    }

    /// Returns a list, a set or a dict to change, which will grow by at most this many items.
    #[inline]
    pub(super) fn change(&mut self, word: Word, growth: usize) -> Evaluated<&mut Collection> {
        if !word.is_a_container() {
            return self.is_frozen(word);
        }
        self.containers_size += growth;
        Ok(&mut self.containers[word.payload() as usize])
    }

    #[cold]
    fn is_frozen<T>(&self, word: Word) -> Evaluated<T> {
        let copy = match self.kind(word) {
            Some(Kind::List) => "list(…)",
            Some(Kind::Set) => "set(…)",
            _ => "dict(…)",
        };
        fault(
            format!("{} is a constant, and cannot be changed in play", self.described(word)),
            format!("change a copy, made with {copy}, or declare it as state.NAME"),
        )
    }

    /// Appends to a mutable list, or returns `None` where the general operation is needed.
    #[inline(always)]
    pub(in crate::language) fn try_append(&mut self, list: Word, item: Word) -> Option<()> {
        let list = self.containers.get_mut(list.payload() as usize).filter(|it| {
            list.is_a_container() && it.kind == Kind::List && it.items.len() < MOST_ITEMS
        })?;
        list.items.push(item);
        self.containers_size += 1;
        Some(())
    }

    /// Takes the last item off a loop's own copy of a list.
    #[inline]
    pub(in crate::language) fn take_last(&mut self, list: Word) -> Option<Word> {
        self.change(list, 0).ok()?.items.pop()
    }

    /// Sets a container's detail, unless it is among the first `known` containers.
    #[inline]
    pub(in crate::language) fn set_detail(&mut self, word: Word, known: usize, detail: Detail) {
        if word.is_a_container() && word.payload() as usize >= known {
            self.containers[word.payload() as usize].detail = detail;
        }
    }

    #[inline(always)]
    pub(in crate::language) fn is_true(&self, word: Word) -> bool {
        word.number().map_or_else(|| self.is_object_true(word), |number| number != 0)
    }

    #[inline(never)]
    fn is_object_true(&self, word: Word) -> bool {
        match self.value(word) {
            Value::Unset | Value::None => false,
            Value::Decimal(decimal) => decimal != 0.0,
            Value::Text(text) => !text.is_empty(),
            Value::Collection(view) if view.kind.is_a_view() => self.is_true(view.items[0]),
            Value::Collection(collection) => !collection.items.is_empty(),
            _ => true,
        }
    }

    /// Returns a constant with the same value.
    pub(in crate::language) fn freeze(&mut self, word: Word) -> Evaluated<Word> {
        self.copy_deeply(word, true, 0)
    }

    /// Returns a copy whose lists, sets and dicts can all be changed.
    pub(in crate::language) fn thaw(&mut self, word: Word) -> Evaluated<Word> {
        self.copy_deeply(word, false, 0)
    }

    fn copy_deeply(&mut self, word: Word, freezes: bool, depth: usize) -> Evaluated<Word> {
        let is_done = word.is_unique() || freezes && !word.is_a_container();
        let Some(mut copy) = self.collection(word).filter(|_| !is_done).cloned() else {
            return Ok(word);
        };
        within_depth(depth + 1)?;
        for inner in copy.words_mut() {
            *inner = self.copy_deeply(*inner, freezes, depth + 1)?;
        }
        match copy.kind {
            _ if freezes => self.frozen(copy),
            Kind::Tuple | Kind::Range => self.collect(copy.kind, copy.items),
            _ => self.container(copy),
        }
    }

    /// Thaws the constants in a value, and leaves its containers shared as they are.
    pub(in crate::language) fn thaw_within(&mut self, word: Word, depth: usize) -> Evaluated<Word> {
        if !word.is_a_container() {
            return self.thaw(word);
        }
        within_depth(depth + 1)?;
        let mut copy = self.containers[word.payload() as usize].clone();
        self.spend(copy.size())?;
        for inner in copy.words_mut() {
            *inner = self.thaw_within(*inner, depth + 1)?;
        }
        self.containers[word.payload() as usize] = copy;
        Ok(word)
    }
}

#[inline]
pub(super) fn within_limit(items: usize) -> Evaluated<()> {
    if items <= MOST_ITEMS {
        return Ok(());
    }
    fault(
        "this list or text has over 10,000 items, which is the limit",
        "keep a count in its place",
    )
}

#[inline]
pub(super) fn within_depth(depth: usize) -> Evaluated<()> {
    if depth <= DEEPEST {
        return Ok(());
    }
    fault("lists are nested over 50 deep", "use a flat list")
}
