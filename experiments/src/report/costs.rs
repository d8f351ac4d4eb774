//! Each operation's gas in software and through a call, and the size from which the call wins.

use alloy_primitives::keccak256;
use alloy_sol_types::SolValue;
use extfield_measure::{Table, grouped};
use extfield_node::{Hardfork, Rules, Sandbox};
use extfield_precompiles::{Field, Operation, PrecompileSet, Shape};
use extfield_verifier_sol::costs_sources;
use serde::Serialize;

use super::builds::Builds;
use crate::Error;

/// The field in which operations are metered.
pub const FIELD: Field = Field::KoalaBearExt5;

/// The sizes that are metered. The last is TENSOR_PROD's limit.
const SIZES: [u64; 10] = [1, 2, 3, 4, 5, 6, 8, 16, 32, 64];
/// The sizes in the table.
const SHOWN: [u64; 2] = [1, 16];

#[derive(Clone, Debug, Serialize)]
pub(crate) struct OperationCost {
    operation: &'static str,
    field: &'static str,
    sizes: Vec<Metered>,
    /// The least size at which, and above which, the call is cheaper.
    call_wins_from: Option<u64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Metered {
    n: u64,
    software_gas: u64,
    call_gas: u64,
}

pub(super) fn measure(builds: &Builds) -> Result<Vec<OperationCost>, Error> {
    let contract = builds.contract(&costs_sources(FIELD).map_err(Error::input)?)?;
    let mut sandbox = Sandbox::new(Rules::new(Hardfork::Cancun, PrecompileSet::all()));
    let address = sandbox.deploy(contract.initcode()).map_err(Error::deployment)?;
    let meter = |operation: Operation, n: u64| {
        let selector = keccak256(format!("{}(uint256,uint256)", function_name(operation)));
        let arguments = (operation.address(FIELD).unwrap_or_default(), n).abi_encode();
        let result = sandbox.call(address, &[&selector[..4], &arguments].concat());
        let output = result.map_err(Error::node)?.into_output().unwrap_or_default();
        let (software_gas, call_gas) = <(u64, u64)>::abi_decode(&output).map_err(|_| {
            Error::Check(format!("{operation} of size {n} {}", contract.explain_revert(&output)))
        })?;
        Ok(Metered { n, software_gas, call_gas })
    };
    let cost = |&operation: &Operation| {
        let valid = |&n: &u64| Shape::new(operation, FIELD, 0, n as usize, 0).is_ok();
        let sizes = SIZES.into_iter().filter(valid);
        let sizes = sizes.map(|n| meter(operation, n)).collect::<Result<Vec<_>, Error>>()?;
        let winning = sizes.iter().rev().take_while(|size| size.call_gas < size.software_gas);
        let call_wins_from = winning.last().map(|size| size.n);
        Ok(OperationCost {
            operation: operation.name(),
            field: FIELD.name(),
            sizes,
            call_wins_from,
        })
    };
    // An operation that the field libraries lack has no software to compare with.
    let in_libraries = |operation: &&Operation| contract.has_function(&function_name(**operation));
    Operation::ALL.iter().filter(in_libraries).map(cost).collect()
}

/// `mulBatch` for MUL_BATCH.
fn function_name(operation: Operation) -> String {
    let name = operation.name().to_lowercase();
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

pub(super) fn table(costs: &[OperationCost]) -> Table {
    let mut table = Table::new(
        format!("Gas of single operations in {FIELD}"),
        &["Operation"],
        &["Software, n = 1", "Call, n = 1", "Software, n = 16", "Call, n = 16", "Call wins from"],
    );
    for cost in costs {
        let gas = SHOWN.into_iter().flat_map(|n| {
            let size = cost.sizes.iter().find(|size| size.n == n);
            size.map(|size| [size.software_gas, size.call_gas].map(grouped)).unwrap_or_default()
        });
        let wins = cost.call_wins_from.map_or("never".to_owned(), |n| format!("n = {n}"));
        table.row([cost.operation.to_owned()].into_iter().chain(gas).chain([wins]));
    }
    table.note(
        "The gas of one operation on n operands that are in memory, with one row or one point, \
         for n up to 64. Call is the precompile, with the work of laying out its input and \
         checking its output. Software is the general Solidity library. A verifier's own code is \
         cheaper than that library, so the tables of whole verifiers are the better guide to \
         what an operation saves.",
    )
}
