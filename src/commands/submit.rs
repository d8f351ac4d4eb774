//! `extfield submit`: from a proof file to a receipt.

mod sender;

use std::convert::Infallible;
use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::{Address, Bytes, TxKind, U256};
use anyhow::{Context, anyhow, bail, ensure};
use extfield_measure::{Contract, grouped};
use extfield_prover::{ProofVersion, whir};
use extfield_rpc::Endpoint;
use extfield_solc::{Artifact, Solc};
use extfield_systems::{calldata, verifier_sources};
use extfield_verifier_sol::{obtain_artifact, pack, unpacker_sources};
use serde_json::json;

use self::sender::{Sender, SenderArgs};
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
    let (verifier, deployment_gas, contract) = match (args.address, &workload) {
        (Some(address), _) => (address, None, Contract::default()),
        (None, workload) => {
            let arithmetic = input.arithmetic(&args.arithmetic)?;
            let workload = workload.as_ref().expect("clap requires one of the two");
            let sources = verifier_sources(workload, arithmetic.set()).map_err(Failure::input)?;
            let obtain = |sources| obtain_artifact(&sources, &Solc::new(args.solc.as_deref()));
            let contract = Contract::from(&obtain(sources)?);
            check_chain(&sender, &contract)?;
            let unpacker = args.packed.then(|| obtain(unpacker_sources())).transpose()?;
            let (address, gas) = deploy(&sender, &contract, unpacker)?;
            eprintln!("deployed the verifier at {address}; pass --address to use it again");
            (address, Some(gas), contract)
        }
    };

    let data = if args.packed { pack(&calldata(&proof)) } else { calldata(&proof) };
    rehearse(&sender, verifier, &data, &contract).context("the proof was not sent")?;
    let receipt = sender.send(verifier.into(), &data)?;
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

/// Runs the constructor before its tables are paid for. It asks for its precompiles before it looks
/// at their addresses, which are zero here.
fn check_chain(sender: &Sender, verifier: &Contract) -> Outcome {
    let mut codes = Vec::new();
    verifier.deploy(|code: &[u8]| {
        codes.push(code.to_vec());
        Ok::<_, Infallible>(Address::ZERO)
    })?;
    let initcode = codes.pop().expect("the verifier comes last");
    let call = json!([sender.request(TxKind::Create, &initcode), "latest"]);
    let Err(error) = sender.client.request::<Bytes>("eth_call", call) else { return Ok(()) };
    let fault = match verifier.explain_refusal(&error) {
        Some(reason) if !codes.is_empty() && reason.ends_with("WrongTable()") => return Ok(()),
        Some(reason) => anyhow!("the verifier's constructor {reason}"),
        None => error.into(),
    };
    Err(fault.context("nothing was sent").into())
}

/// The tables, the verifier and any unpacker. Returns the last address, and the gas of all.
fn deploy(
    sender: &Sender,
    verifier: &Contract,
    unpacker: Option<Artifact>,
) -> Outcome<(Address, u64)> {
    let mut gas = 0;
    let mut create = |code: &[u8]| {
        let receipt = sender.send(TxKind::Create, code).map_err(|error| {
            let reason = verifier.explain_refusal(&error);
            reason.map_or(error.to_string(), |reason| format!("the constructor {reason}"))
        })?;
        gas += receipt.gas_used;
        let address = receipt.contract_address.filter(|_| receipt.success);
        address.ok_or_else(|| format!("transaction {} reverted", receipt.hash))
    };
    let mut address = verifier.deploy(&mut create)?;
    if let Some(unpacker) = &unpacker {
        address =
            Contract::from(unpacker).with_arguments(&address.into_word()[..]).deploy(create)?;
    }
    Ok((address, gas))
}

/// A receipt would also succeed for an empty account, or for a verifier that returns false.
fn rehearse(sender: &Sender, to: Address, data: &[u8], contract: &Contract) -> anyhow::Result<()> {
    ensure!(!sender.client.code(to)?.is_empty(), "{to} has no code");
    match sender
        .client
        .request::<Bytes>("eth_call", json!([sender.request(to.into(), data), "latest"]))
    {
        Ok(output) if output[..] == U256::ONE.to_be_bytes::<32>() => Ok(()),
        Ok(_) => bail!("the contract at {to} does not return true for it"),
        Err(error) => match contract.explain_refusal(&error) {
            Some(reason) => bail!("the contract at {to} {reason}; is it this workload's verifier?"),
            None => Err(error.into()),
        },
    }
}
