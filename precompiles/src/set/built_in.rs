//! The sets that have names.

use super::table::PrecompileSet;
use crate::field::Field;
use crate::operation::Operation;
use crate::price::Price;

impl PrecompileSet {
    /// The names of the built-in sets.
    pub const NAMES: &[&str] = &["all", "eip", "published", "none", "minimal", "mulfield"];

    /// Every operation in every field, at the measured prices.
    pub fn all() -> Self {
        Self::embedded(include_str!("../../sets/all.toml"))
    }

    /// What the EIP draft specifies: five addresses, in the prime fields, at the measured prices.
    pub fn eip() -> Self {
        let all = Self::all().in_fields(Field::PRIME);
        let specified = Operation::ALL.iter().filter(|it| it.in_draft());
        specified.fold(Self::none(), |set, &operation| set.with(operation, &all))
    }

    /// Another name for [`eip`](Self::eip).
    pub fn minimal() -> Self {
        Self::eip()
    }

    /// The operations and prices of "EVM Verification of WHIR over a 31-bit Field" (alxkzmn,
    /// Ethereum Research, 2026), extended to KoalaBear's degree 4.
    pub fn published() -> Self {
        Self::embedded(include_str!("../../sets/published.toml"))
    }

    /// No precompile, and the [`MULFIELD`](crate::mulfield) opcode.
    pub fn mulfield() -> Self {
        Self::none().with_mulfield()
    }

    /// Every operation in every field, for no gas. Unlike `all`, it has what is not priced yet.
    #[doc(hidden)]
    pub fn free() -> Self {
        let mut set = Self::none();
        for &operation in Operation::ALL {
            for &field in Field::ALL.iter().filter(|&&field| operation.address(field).is_some()) {
                for &flags in operation.flags().iter().filter(|&&f| operation.takes(f, field)) {
                    set.insert(operation, flags, field, Price::default()).expect("it is valid");
                }
            }
        }
        set
    }

    /// The built-in set with one of the [`NAMES`](Self::NAMES), in either letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "all" => Some(Self::all()),
            "eip" | "minimal" => Some(Self::eip()),
            "published" => Some(Self::published()),
            "none" => Some(Self::none()),
            "mulfield" => Some(Self::mulfield()),
            _ => None,
        }
    }

    fn embedded(text: &str) -> Self {
        Self::from_toml(text).expect("the built-in sets are valid")
    }
}
