//! Finds the first part of an expression that is not immutable, typing as much as that takes.

use wont_shell::listed;

use super::catalog::{Catalog, Table, Type};
use super::functions;
use super::tokens::{Kind, Node, after, items, past, qualified_name};

/// What binds less tightly than a comparison.
const SEPARATORS: &str =
    ", and or not case when then else end is in like ilike between from for with asc desc collate";
const COMPARISONS: &str = "= <> < > <= >=";

pub(super) struct Mutable {
    pub line: usize,
    pub function: String,
}

type Typed<T = Type> = Result<T, Mutable>;

pub(super) struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub table: Option<&'a Table>,
}

impl Scope<'_> {
    pub(super) fn first_mutable(&self, expression: &[Node]) -> Option<Mutable> {
        self.list(expression).err()
    }

    /// The type of each part between separators: of each argument, where these are a call's.
    fn list(&self, nodes: &[Node]) -> Typed<Vec<Type>> {
        let types: Vec<Type> = nodes
            .split(|node| listed(SEPARATORS, node.word()))
            .map(|part| self.comparison(part))
            .collect::<Typed<_>>()?;
        let is_plain = nodes
            .iter()
            .all(|node| !listed(SEPARATORS, node.word()) || listed(", from for", node.word()));
        Ok(if is_plain { types } else { items(nodes).map(|_| Type::Other).collect() })
    }

    fn comparison(&self, nodes: &[Node]) -> Typed {
        let sides: Vec<Type> = nodes
            .split(|node| listed(COMPARISONS, node.word()))
            .map(|side| self.term(side))
            .collect::<Typed<_>>()?;
        match sides[..] {
            [only] => Ok(only),
            [left, right] if functions::is_mutable_comparison(left, right) => {
                Err(mutable(&nodes[0], format!("a comparison of {left} with {right}")))
            }
            _ => Ok(Type::Other),
        }
    }

    /// Operands and the operators between them. Only the plainest of these sequences get a type.
    fn term(&self, nodes: &[Node]) -> Typed {
        let mut operands = Vec::new();
        let mut operators = Vec::new();
        let mut rest = nodes;
        while let [first, following @ ..] = rest {
            if matches!(&first.kind, Kind::Symbol(symbol) if !symbol.starts_with(char::is_numeric))
            {
                operators.push(first.word());
                rest = following;
            } else {
                let (operand, following) = self.operand(rest)?;
                operands.push(operand);
                rest = following;
            }
        }
        match (&operands[..], &operators[..]) {
            ([only], []) => Ok(*only),
            ([Type::Timestamptz, Type::Interval, ..], [sign @ ("+" | "-"), ..])
            | ([Type::Timestamptz, _, Type::Interval], [sign @ ("+" | "-"), "*"])
            | ([Type::Interval, Type::Timestamptz], [sign @ "+"]) => {
                Err(mutable(&nodes[0], format!("timestamptz {sign} interval")))
            }
            (_, [steps @ .., "->>" | "#>>"]) if steps.iter().all(|step| listed("-> #>", step)) => {
                Ok(Type::Text)
            }
            _ => Ok(Type::Other),
        }
    }

    /// A value with the casts and zones that follow it.
    fn operand<'n>(&self, nodes: &'n [Node]) -> Typed<(Type, &'n [Node])> {
        let (mut current, mut rest) = self.value(nodes)?;
        loop {
            if let Some((to, following)) =
                after(rest, "::").and_then(|name| self.catalog.read_type(name))
            {
                (current, rest) = (cast(&rest[0], current, to)?, following);
            } else if let Some(zone @ [_, ..]) = after(rest, "at time zone") {
                let (_, following) = self.value(zone)?;
                let zone_cast =
                    after(following, "::").and_then(|name| self.catalog.read_type(name));
                rest = zone_cast.map_or(following, |(_, following)| following);
                current = functions::result_type("timezone", &[Type::Text, current]);
            } else {
                return Ok((current, rest));
            }
        }
    }

    fn value<'n>(&self, nodes: &'n [Node]) -> Typed<(Type, &'n [Node])> {
        let first = &nodes[0];
        if let Some(inner) = first.group() {
            let types = self.list(inner)?;
            return Ok((if let [only] = types[..] { only } else { Type::Other }, &nodes[1..]));
        }
        // A bare string takes whatever type it is cast to when it is parsed, so it counts as `Other`.
        let Some((name, rest)) = qualified_name(nodes) else {
            return Ok((Type::Other, &nodes[1..]));
        };
        if listed(functions::KEYWORDS, first.word()) {
            return Err(mutable(first, name.to_uppercase()));
        }
        if let Some((of_literal, [literal, rest @ ..])) = self.catalog.read_type(nodes)
            && literal.text().is_some()
        {
            return Ok((of_literal, rest));
        }
        if let Some(arguments) = rest.first().and_then(Node::group) {
            return Ok((self.call(first, &name, arguments)?, &rest[1..]));
        }
        let column = name.rsplit('.').next().unwrap_or(&name);
        Ok((
            self.table.and_then(|table| table.columns.get(column)).copied().unwrap_or(Type::Other),
            rest,
        ))
    }

    fn call(&self, at: &Node, name: &str, arguments: &[Node]) -> Typed {
        if name == "cast"
            && let Some(target) = past(arguments, "as")
        {
            let from = self.list(&arguments[..arguments.len() - target.len() - 1])?;
            let to = self.catalog.read_type(target).map_or(Type::Other, |(to, _)| to);
            return cast(at, if let [only] = from[..] { only } else { Type::Other }, to);
        }
        let types = self.list(arguments)?;
        let fault = match self.catalog.is_mutable(name) {
            Some(is_mutable) => is_mutable.then(|| format!("{name}()")),
            None => functions::mutable_call(name, &types),
        };
        fault.map_or_else(
            || Ok(functions::result_type(name, &types)),
            |function| Err(mutable(at, function)),
        )
    }
}

fn cast(at: &Node, from: Type, to: Type) -> Typed {
    if functions::is_mutable_cast(from, to) {
        Err(mutable(at, format!("{from}::{to}")))
    } else {
        Ok(to)
    }
}

fn mutable(at: &Node, function: String) -> Mutable {
    Mutable { line: at.line, function }
}
