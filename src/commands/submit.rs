//! `extfield submit`: from a proof file to a receipt.

mod plan;
mod sender;

use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::Address;
use anyhow::{Context, anyhow};
use extfield_measure::{Contract, grouped};
use extfield_prover::{ProofVersion, whir};
use extfield_rpc::Endpoint;
use extfield_solc::{Artifact, Solc};
use extfield_systems::{calldata, verifier_sources};
use extfield_verifier_sol::{obtain_artifact, pack, unpacker_sources};
use serde_json::json;

use self::plan::Plan;
use self::sender::{Sender, SenderArgs, Transaction};
use crate::failure::{Failure, Outcome};
use crate::input::Input;

#[derive(clap::Args)]
pub struct Args {
    /// The proof file, as `extfield prove` or `aggregate` writes it
    #[arg(value_name = "FILE")]
    proof: PathBuf,
    /// The proof's workload. Its verifier is deployed, unless --address names one
    #[arg(long, value_name = "NAME|FILE", required_unless_present = "address")]
    workload: Option<String>,
    /// A verifier that is deployed already
    #[arg(long, conflicts_with_all = ["arithmetic", "solc"])]
    address: Option<Address>,
    /// software, published-set, precompiles, mulfield, or a set of precompiles that the verifier may call
    #[arg(long, value_name = "NAME|FILE", default_value = "precompiles")]
    arithmetic: String,
    /// Shorten the calldata, and send it through an Unpacker contract; --address then names that
    #[arg(long)]
    packed: bool,
    /// The node
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8545")]
    rpc_url: Endpoint,
    #[command(flatten)]
    sender: SenderArgs,
    /// The compiler for a verifier that is not built in [default: $EXTFIELD_SOLC, or solcjs]
    #[arg(long, value_name = "PROGRAM")]
    solc: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, input: &Input) -> Outcome {
    let proof = input.proof(&args.proof)?;
    if proof.version() == Some(ProofVersion::V1) && proof.statement_as::<whir::Statement>().is_ok()
    {
        return Err(anyhow!(
            "nothing was sent: {} is of format 1, which does not bind a dishonest committer; prove \
             again, and deploy a new verifier",
            args.proof.display()
        )
        .into());
    }
    let workload = args.workload.as_deref().map(|name| input.workload(name)).transpose()?;
    if let Some(workload) = &workload {
        extfield_prover::verify(workload, &proof).with_context(|| {
            format!(
                "{} is not a valid proof for {}; nothing was sent",
                args.proof.display(),
                workload.name()
            )
        })?;
    }
    let sender = args.sender.connect(input, &args.rpc_url)?;
    let (contract, unpacker) = match workload.filter(|_| args.address.is_none()) {
        Some(workload) => {
            let arithmetic = input.arithmetic(&args.arithmetic)?;
            let sources = verifier_sources(&workload, arithmetic.set()).map_err(Failure::input)?;
            let obtain = |sources| obtain_artifact(&sources, &Solc::new(args.solc.as_deref()));
            let unpacker = args.packed.then(|| obtain(unpacker_sources())).transpose()?;
            (Contract::from(&obtain(sources)?), unpacker)
        }
        None => Default::default(),
    };
    let data = if args.packed { pack(&calldata(&proof)) } else { calldata(&proof) };
    let (verifier, mut transactions) =
        plan(&sender, args.address, &contract, unpacker, &data).context("nothing was sent")?;

    let (mut call, deployments) = (transactions.pop().expect("the proof comes last"), transactions);
    let mut deployment_gas = None;
    for (index, deployment) in deployments.iter().enumerate() {
        // Later transactions were planned with this address.
        let planned = sender.address.create(deployment.nonce);
        let what = format!("contract {} of {} ({planned})", index + 1, deployments.len());
        let receipt = sender.send(&what, deployment)?;
        if !receipt.success || receipt.contract_address != Some(planned) {
            return Err(anyhow!("the deployment in transaction {} failed", receipt.hash).into());
        }
        *deployment_gas.get_or_insert(0) += receipt.gas_used;
    }
    if deployment_gas.is_some() {
        eprintln!("pass --address {verifier} to use this verifier again");
    }
    // No address depends on this nonce, so it may follow whatever else the account has sent.
    call.nonce = call.nonce.max(sender.next_nonce()?);
    let receipt = sender.send("the proof", &call)?;
    let text = if args.json {
        let result = json!({
            "verifier": verifier,
            "deployment_gas": deployment_gas,
            "from": sender.address,
            "transaction": receipt.hash,
            "block": receipt.block_number,
            "success": receipt.success,
            "calldata_bytes": data.len(),
            "gas_used": receipt.gas_used,
        });
        format!("{result:#}")
    } else {
        let deployed = deployment_gas.map(|gas| format!(", deployed for {} gas", grouped(gas)));
        format!(
            "verifier    {verifier}{}\ntransaction {}, in block {}\ngas used    {}",
            deployed.unwrap_or_default(),
            receipt.hash,
            receipt.block_number,
            grouped(receipt.gas_used)
        )
    };
    let printed = writeln!(io::stdout(), "{text}");
    if !receipt.success {
        return Err(anyhow!("transaction {} failed", receipt.hash).into());
    }
    Ok(printed?)
}

/// The address that takes the proof, and the transactions: unless that address is given, the tables,
/// the verifier and any unpacker; and then the proof.
fn plan(
    sender: &Sender,
    deployed: Option<Address>,
    verifier: &Contract,
    unpacker: Option<Artifact>,
    data: &[u8],
) -> anyhow::Result<(Address, Vec<Transaction>)> {
    let mut plan = Plan::new(sender, verifier)?;
    let mut create = |code: &[u8]| plan.create(code).map_err(|error| format!("{error:#}"));
    let mut address = deployed.map_or_else(|| verifier.deploy(&mut create), Ok)?;
    if let Some(unpacker) = &unpacker {
        address =
            Contract::from(unpacker).with_arguments(&address.into_word()[..]).deploy(create)?;
    }
    plan.verify(address, data)?;
    Ok((address, plan.check()?))
}
