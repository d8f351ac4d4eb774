//! What the profiler needs of a source map and syntax trees, in a fraction of their size.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const PHASE_TAG: &str = "@custom:phase";
pub(crate) const ROUND_TAG: &str = "@custom:round";

/// A Solidity function, a modifier or a Yul function that left instructions in the code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Its name, after those of the contract and the function around it.
    pub name: String,
    /// The text of its `@custom:phase` tag.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// Whether it has the tag `@custom:round`, so that each call starts the next round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub round: bool,
    /// The functions that its body mentions.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub calls: BTreeSet<usize>,
    /// Whether the optimiser may have given it the calls of a twin that left no instructions.
    #[serde(skip)]
    pub merged: bool,
}

/// What the source map says of an instruction's jump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jump {
    /// It enters a function.
    Call,
    /// It does not, or is no jump.
    #[default]
    Other,
}

/// The function behind each instruction of deployed code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbols {
    functions: Vec<Function>,
    /// Runs of instructions, as `FUNCTION:COUNT` with `-` for no function. A closing `>` says that
    /// the run's last instruction is a call.
    runs: String,
}

impl Symbols {
    /// Reads the syntax trees of the source files and solc's `evm.deployedBytecode`.
    pub fn new<'a>(trees: impl IntoIterator<Item = &'a Value>, deployed: &Value) -> Self {
        let mut found = Definitions::default();
        trees.into_iter().for_each(|tree| found.add(tree));
        let mut symbols = found.symbols(deployed);
        // An artifact's file has no place for it.
        symbols.functions.iter_mut().for_each(|function| function.merged = false);
        symbols
    }

    /// The functions that [`Self::instructions`] numbers.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// For each instruction in turn, its function and its jump.
    pub fn instructions(&self) -> impl Iterator<Item = (Option<usize>, Jump)> {
        self.runs.split(' ').filter_map(|run| run.split_once(':')).flat_map(|(owner, count)| {
            let owner = owner.parse().ok().filter(|&owner| owner < self.functions.len());
            let last = if count.ends_with('>') { Jump::Call } else { Jump::Other };
            let count = count.trim_end_matches('>').parse().unwrap_or(0_usize);
            (1..=count).map(move |nth| (owner, if nth == count { last } else { Jump::Other }))
        })
    }
}

/// A source range: start, length and file.
type Span = [i64; 3];

/// How a body names a function: by its Solidity node, or by its Yul name within a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Reference {
    Node(i64),
    Yul(i64, String),
}

#[derive(Clone, Debug)]
struct Definition {
    function: Function,
    span: Span,
    mentions: Vec<Reference>,
    /// Its syntax without the names.
    shape: DefaultHasher,
}

/// The functions of the source files of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    list: Vec<Definition>,
    by_reference: HashMap<Reference, Vec<usize>>,
}

impl Definitions {
    /// Adds those of one source file.
    pub fn add(&mut self, tree: &Value) {
        self.visit(tree, "", None);
    }

    /// The symbols of one contract, from solc's `evm.deployedBytecode`.
    pub fn symbols(mut self, deployed: &Value) -> Symbols {
        let generated = deployed["generatedSources"].as_array().into_iter().flatten();
        generated.for_each(|source| self.add(&source["ast"]));
        let instructions = self.owners(deployed["sourceMap"].as_str().unwrap_or_default());

        let used: BTreeSet<_> = instructions.iter().filter_map(|(owner, _)| *owner).collect();
        let numbers: HashMap<_, _> = used.iter().copied().zip(0..).collect();
        let mentioned = used.iter().flat_map(|&index| self.callees(index));
        let absent = mentioned.filter(|callee| !used.contains(callee));
        let twins: HashSet<_> = absent.map(|index| self.list[index].shape.finish()).collect();
        let functions = used.iter().map(|&index| Function {
            calls: self.callees(index).filter_map(|callee| numbers.get(&callee)).copied().collect(),
            merged: twins.contains(&self.list[index].shape.finish()),
            ..self.list[index].function.clone()
        });

        let mut runs = String::new();
        for run in instructions.chunk_by(|a, b| a.0 == b.0 && a.1 == Jump::Other) {
            let (owner, jump) = run[run.len() - 1];
            let owner = owner.map_or("-".to_owned(), |index| numbers[&index].to_string());
            let call = if jump == Jump::Call { ">" } else { "" };
            write!(runs, "{owner}:{}{call} ", run.len()).expect("a string takes any text");
        }
        Symbols { functions: functions.collect(), runs: runs.trim_end().to_owned() }
    }

    fn visit(&mut self, node: &Value, scope: &str, around: Option<usize>) {
        let fields = match node {
            Value::Object(fields) => fields,
            Value::Array(items) => {
                return items.iter().for_each(|item| self.visit(item, scope, around));
            }
            _ => return,
        };
        let text = |key| fields.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
        let span = || {
            let mut span = [-1; 3];
            update(&mut span, text("src").unwrap_or_default());
            span
        };
        let name = text("name").or(text("kind")).unwrap_or_default();
        let (mut inner, mut around) = (None, around);
        match text("nodeType").unwrap_or_default() {
            "ContractDefinition" => inner = Some(format!("{name}.")),
            kind @ ("FunctionDefinition" | "ModifierDefinition" | "YulFunctionDefinition") => {
                let reference = match kind {
                    "YulFunctionDefinition" => Reference::Yul(span()[2], name.to_owned()),
                    _ => Reference::Node(node["id"].as_i64().unwrap_or(-1)),
                };
                let notes = node["documentation"]["text"].as_str().unwrap_or_default();
                let function = Function {
                    name: format!("{scope}{}", without_node_ids(name)),
                    phase: tag(notes, PHASE_TAG).map(str::to_owned),
                    round: tag(notes, ROUND_TAG).is_some(),
                    ..Function::default()
                };
                inner = Some(format!("{}.", function.name));
                around = Some(self.list.len());
                self.by_reference.entry(reference).or_default().push(self.list.len());
                let (mentions, shape) = Default::default();
                self.list.push(Definition { function, span: span(), mentions, shape });
            }
            kind => {
                // `function` is the definition behind a user-defined operator.
                let id = node["referencedDeclaration"].as_i64().or(node["function"].as_i64());
                let yul = (kind == "YulIdentifier").then(|| Reference::Yul(span()[2], name.into()));
                if let Some(around) = around {
                    self.list[around].mentions.extend(id.map(Reference::Node).or(yul));
                    (kind, text("operator"), text("value")).hash(&mut self.list[around].shape);
                }
            }
        }
        for child in fields.values() {
            self.visit(child, inner.as_deref().unwrap_or(scope), around);
        }
    }

    fn callees(&self, index: usize) -> impl Iterator<Item = usize> {
        let mentions = self.list[index].mentions.iter();
        mentions.filter_map(|mention| self.by_reference.get(mention)).flatten().copied()
    }

    /// The innermost definition around each entry of a source map.
    fn owners(&self, source_map: &str) -> Vec<(Option<usize>, Jump)> {
        let (mut span, mut jump) = ([-1; 3], Jump::Other);
        let mut known = HashMap::new();
        let owner = |entry: &str| {
            update(&mut span, entry);
            match entry.split(':').nth(3) {
                Some("i") => jump = Jump::Call,
                Some("o" | "-") => jump = Jump::Other,
                _ => {}
            }
            (*known.entry(span).or_insert_with(|| self.innermost(span)), jump)
        };
        source_map.split(';').map(owner).collect()
    }

    fn innermost(&self, [start, length, file]: Span) -> Option<usize> {
        let contains = |[from, size, within]: Span| {
            within == file
                && from <= start
                && start.saturating_add(length) <= from.saturating_add(size)
        };
        let around = (0..self.list.len()).filter(|&index| contains(self.list[index].span));
        around.min_by_key(|&index| self.list[index].span[1])
    }
}

/// Applies `start:length:file`, in which an empty or absent part keeps its value.
fn update(span: &mut Span, entry: &str) {
    for (value, part) in span.iter_mut().zip(entry.split(':')) {
        *value = part.parse().unwrap_or(*value);
    }
}

/// solc names its own functions after types, as in `t_struct$_Cost_$84`. The number counts the
/// syntax nodes before the type, doc comments among them, so it must not reach an artifact.
fn without_node_ids(name: &str) -> String {
    let mut parts = name.split("_$");
    let first = parts.next().into_iter();
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    first.chain(rest).collect::<Vec<_>>().join("_$")
}

/// The rest of the line after a NatSpec tag.
fn tag<'a>(notes: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = notes.split_once(tag)?;
    Some(rest.lines().next().unwrap_or_default().trim())
}
