//! A set of operations with their prices, and the path from input bytes to output bytes.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use crate::backend::Backend;
use crate::call::{Call, Output};
use crate::encoding::HEADER;
use crate::error::Error;
use crate::field::Field;
use crate::mulfield;
use crate::operation::{FLAG_VALUES, Operation};
use crate::price::Price;
use crate::shape::Shape;

/// The operations that a chain offers, for which fields and flags, and at what prices; and
/// whether it has the [`MULFIELD`](crate::mulfield) opcode.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PrecompileSet {
    /// Indexed by [`slot`], so that a call finds its price without a search.
    prices: Vec<Option<Price>>,
    mulfield: bool,
}

#[inline]
fn slot(operation: Operation, flags: u32, field: Field) -> Option<usize> {
    let row = operation as usize * Field::ALL.len() + field as usize;
    (flags < FLAG_VALUES as u32).then(|| row * FLAG_VALUES + flags as usize)
}

impl PrecompileSet {
    /// No operation: a stock chain.
    pub fn none() -> Self {
        let prices = vec![None; Operation::ALL.len() * Field::ALL.len() * FLAG_VALUES];
        Self { prices, mulfield: false }
    }

    /// This set, and the [`MULFIELD`](crate::mulfield) opcode.
    #[must_use]
    pub fn with_mulfield(self) -> Self {
        Self { mulfield: true, ..self }
    }

    /// Whether a chain with this set has the [`MULFIELD`](crate::mulfield) opcode.
    pub fn has_mulfield(&self) -> bool {
        self.mulfield
    }

    /// This set, in the given fields only.
    #[must_use]
    pub fn in_fields(&self, fields: &[Field]) -> Self {
        let mut set = Self { mulfield: self.mulfield, ..Self::none() };
        for (operation, flags, field, price) in self.entries().filter(|e| fields.contains(&e.2)) {
            set.insert(operation, flags, field, price).expect("it was valid in this set");
        }
        set
    }

    /// The price of an operation with these flags in this field, if the set serves it.
    #[inline]
    pub fn price(&self, operation: Operation, flags: u32, field: Field) -> Option<Price> {
        self.lookup(operation, flags, field).copied()
    }

    #[inline]
    fn lookup(&self, operation: Operation, flags: u32, field: Field) -> Option<&Price> {
        self.prices[slot(operation, flags, field)?].as_ref()
    }

    /// Whether the set serves an operation with these flags in this field.
    pub fn serves(&self, operation: Operation, flags: u32, field: Field) -> bool {
        self.price(operation, flags, field).is_some()
    }

    /// Serves an operation with these flags in this field, and returns its former price.
    pub fn insert(
        &mut self,
        operation: Operation,
        flags: u32,
        field: Field,
        price: Price,
    ) -> Result<Option<Price>, Error> {
        Shape::new(operation, field, flags, 1, 0)?;
        Ok(self.prices[slot(operation, flags, field).ok_or(Error::Flags)?].replace(price))
    }

    /// Everything that the set serves, as operation, flags, field and price.
    pub fn entries(&self) -> impl Iterator<Item = (Operation, u32, Field, Price)> {
        Operation::ALL.iter().flat_map(move |&operation| {
            operation.flags().iter().flat_map(move |&flags| {
                Field::ALL.iter().filter_map(move |&field| {
                    Some((operation, flags, field, self.price(operation, flags, field)?))
                })
            })
        })
    }

    /// The operations that the set serves in some field.
    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        let served = |operation: &Operation| self.of(*operation).iter().any(Option::is_some);
        Operation::ALL.iter().copied().filter(served)
    }

    /// The addresses that the set occupies, ascending.
    pub fn addresses(&self) -> Vec<u16> {
        let mut addresses: Vec<u16> = self
            .entries()
            .filter_map(|(operation, _, field, _)| operation.address(field))
            .collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// This set, with `operation` as `source` serves and prices it.
    #[must_use]
    pub fn with(&self, operation: Operation, source: &Self) -> Self {
        let mut set = self.clone();
        set.prices[Self::span(operation)].copy_from_slice(source.of(operation));
        set
    }

    /// This set, less `operation`.
    #[must_use]
    pub fn without(&self, operation: Operation) -> Self {
        self.with(operation, &Self::none())
    }

    /// This set, with every precompile's price multiplied by `factor`.
    #[must_use]
    pub fn scaled(&self, factor: u32) -> Self {
        let scale = |price: Price| {
            Price::from_milligas(price.milligas().map(|term| term.saturating_mul(factor.into())))
        };
        Self { prices: self.prices.iter().map(|price| price.map(scale)).collect(), ..*self }
    }

    fn span(operation: Operation) -> core::ops::Range<usize> {
        let slots = Field::ALL.len() * FLAG_VALUES;
        operation as usize * slots..(operation as usize + 1) * slots
    }

    fn of(&self, operation: Operation) -> &[Option<Price>] {
        &self.prices[Self::span(operation)]
    }

    /// What a call of this shape costs.
    #[inline(always)]
    pub fn gas(&self, shape: &Shape) -> Result<u64, Error> {
        let (operation, field) = (shape.operation(), shape.field());
        match self.price(operation, shape.flags(), field) {
            Some(price) => Ok(price.gas(shape)),
            None if operation.flags().iter().any(|&f| self.serves(operation, f, field)) => {
                Err(Error::Flags)
            }
            None => Err(Error::Field),
        }
    }

    /// Runs the precompile at `address`. No operand is read, and nothing is allocated, before the
    /// gas is known to suffice.
    pub fn run(&self, address: u16, input: &[u8], gas_limit: u64) -> Result<Output, Error> {
        self.run_on(Backend::Avx512, address, input, gas_limit)
    }

    /// [`run`](Self::run), on nothing faster than `backend`.
    #[doc(hidden)]
    #[inline]
    pub fn run_on(
        &self,
        backend: Backend,
        address: u16,
        input: &[u8],
        gas_limit: u64,
    ) -> Result<Output, Error> {
        #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
        if backend != Backend::Portable
            && let Some((operation, flags, field)) = crate::tuned::single_product(address, input)
            && let Some(price) = self.lookup(operation, flags, field)
            && let Some(run) = crate::tuned::shortcut(field)
        {
            return run(price, input, gas_limit);
        }
        self.run_any(backend, address, input, gas_limit)
    }

    #[inline(never)]
    fn run_any(
        &self,
        backend: Backend,
        address: u16,
        input: &[u8],
        gas_limit: u64,
    ) -> Result<Output, Error> {
        let (shape, gas) = Shape::parse(address, input)
            .and_then(|shape| Ok((shape, self.gas(&shape)?)))
            .map_err(|error| self.refusal(address, input, error))?;
        if gas > gas_limit {
            return Err(Error::OutOfGas);
        }
        Ok(Output { bytes: backend.execute(Call::new(shape, input))?, gas })
    }

    /// The error of a call whose shape or price was refused with `error`.
    #[cold]
    fn refusal(&self, address: u16, input: &[u8], error: Error) -> Error {
        match Operation::at(address) {
            Some((operation, Some(field))) if self.serves(operation, 0, field) => error,
            Some((operation, None)) if self.of(operation).iter().any(Option::is_some) => {
                // The draft knows no binary field. So one that is not served is an unknown id,
                // whatever else is wrong with the call.
                let header = input.first_chunk::<HEADER>();
                let field = header.and_then(|h| Field::from_id(u16::from_be_bytes([h[0], h[1]])));
                let served =
                    |field| operation.flags().iter().any(|&f| self.serves(operation, f, field));
                match field {
                    Some(field) if field.is_binary() && !served(field) => Error::Field,
                    _ => error,
                }
            }
            _ => Error::NoPrecompile,
        }
    }
}

impl fmt::Debug for PrecompileSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.entries())
            .entries(self.mulfield.then_some(mulfield::NAME))
            .finish()
    }
}
