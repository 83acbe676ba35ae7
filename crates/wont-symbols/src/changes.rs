//! What an edit did to a file's symbols.

use std::collections::HashMap;

use crate::syntax::places_of;
use crate::{Source, Symbol};

#[derive(Debug)]
pub struct Change<'a> {
    /// As it was before the edit.
    pub symbol: &'a Symbol,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Deleted, renamed or made private.
    Removed,
    /// What its users depend on is different.
    Signature,
    Body,
}

/// Overloads and conditional definitions share a name, and are compared together.
type ByName<'a> = HashMap<(Option<&'a str>, &'a str), Vec<&'a Symbol>>;

/// In the order of the old file. New symbols, comments and layout are no change.
pub fn changes<'a>(before: &'a Source, after: &Source) -> Vec<Change<'a>> {
    let (old, new) = (by_name(before), by_name(after));
    let imports = after.language.imports(after.root());
    let added =
        new.iter().filter(|(key, symbols)| symbols[0].is_required && !old.contains_key(key));
    let grown: Vec<&str> = added.filter_map(|((owner, _), _)| *owner).collect();
    let effect = |symbol: &Symbol, was: &[&Symbol]| {
        let Some(is) = new.get(&(symbol.owner.as_deref(), symbol.name.as_str())) else {
            // A syntax error hides what follows it.
            let may_be_hidden =
                after.root().has_error() && places_of(&symbol.name, &after.text).next().is_some();
            let top = symbol.owner.as_ref().unwrap_or(&symbol.name);
            let is_passed_on = after.language.passes_imports_on()
                && imports.iter().any(|import| import.local == *top);
            return (!may_be_hidden && !is_passed_on).then_some(Effect::Removed);
        };
        let signatures = |all: &[&Symbol]| -> Option<Vec<u64>> {
            all.iter().map(|symbol| symbol.signature).collect()
        };
        let is_reshaped = matches!((signatures(was), signatures(is)), (Some(was), Some(is)) if was != is)
            || (symbol.owner.is_none() && grown.contains(&symbol.name.as_str()));
        if symbol.is_public && !is.iter().any(|symbol| symbol.is_public) {
            Some(Effect::Removed)
        } else if symbol.is_reexport || is[0].is_reexport {
            None
        } else if is_reshaped && symbol.is_public == is[0].is_public {
            Some(Effect::Signature)
        } else {
            let is_same = was.iter().map(|it| it.whole).eq(is.iter().map(|it| it.whole));
            (!is_same).then_some(Effect::Body)
        }
    };
    let mut changes: Vec<Change<'a>> = old
        .values()
        .filter_map(|was| Some(Change { symbol: was[0], effect: effect(was[0], was)? }))
        .collect();
    // Members go with their owner, be it away or to another file.
    changes.retain(|change| {
        let is_gone = |owner| {
            old.contains_key(&(None, owner))
                && new.get(&(None, owner)).is_none_or(|symbols| symbols[0].is_reexport)
        };
        !change.symbol.owner.as_deref().is_some_and(is_gone)
    });
    changes.sort_by_key(|change| (change.symbol.span.start, &change.symbol.name));
    changes
}

fn by_name(source: &Source) -> ByName<'_> {
    let mut all = ByName::new();
    for symbol in &source.symbols {
        all.entry((symbol.owner.as_deref(), &symbol.name)).or_default().push(symbol);
    }
    all
}
