//! Adds the precompiles to a plain revm, and computes X^4 · X in KoalaBear's quintic extension.

use alloy_evm::precompiles::PrecompilesMap;
use extfield_precompiles::{ExtfieldEvmFactory, PrecompileSet};
use revm::context::TxEnv;
use revm::precompile::{Precompiles, u64_to_address};
use revm::{Context, ExecuteEvm, MainBuilder, MainContext};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut precompiles = PrecompilesMap::from_static(Precompiles::osaka());
    ExtfieldEvmFactory::new(PrecompileSet::eip()).register(&mut precompiles);
    let mut evm = Context::mainnet().build_mainnet().with_precompiles(precompiles);

    let mut input = vec![0; 64];
    (input[4 * 4 + 3], input[32 + 4 + 3]) = (1, 1);
    let call = TxEnv::builder().to(u64_to_address(0x0501)).data(input.into()).build_fill();
    let output = evm.transact(call)?.result.into_output().ok_or("the call halted")?;

    // X^5 = 1 - X^2.
    println!("{output}");
    Ok(())
}
