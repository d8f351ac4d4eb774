//! What each fork charges, on the node and in the sandbox.

use alloy_primitives::{Address, Bytes};
use extfield_node::{Config, Hardfork, Sandbox};
use serde_json::json;

use crate::contracts::{self, EXT5_SQUARE, element};
use crate::{Dev, number, rules};

#[test]
fn the_largest_contract_deploys_and_a_larger_one_says_why_not() {
    for &fork in Hardfork::ALL {
        let (dev, limit) = (Dev::with(Config::new(rules(fork))), rules(fork).code_size_limit());
        assert_eq!(limit, if fork >= Hardfork::Amsterdam { 65_536 } else { 24_576 });
        let address = dev.deploy(&vec![1; limit]);
        assert_eq!(dev.client.code(address).unwrap().len(), limit);
        let error = dev.client.deploy(&contracts::initcode(&vec![1; limit + 1])).unwrap_err();
        assert!(error.to_string().contains("--code-size-limit"), "{fork}: {error}");
    }
    let dev = Dev::with(Config::new(rules(Hardfork::Osaka).with_code_size_limit(50_000)));
    assert_eq!(dev.client.code(dev.deploy(&[1; 50_000])).unwrap().len(), 50_000);
}

#[test]
fn calldata_pays_each_forks_floor() {
    let data = [[0; 1_000], [7; 1_000]].concat();
    let raised = [(Hardfork::Prague, 71_000), (Hardfork::Amsterdam, 143_000)];
    for &fork in Hardfork::ALL {
        let floor = raised.iter().rfind(|(from, _)| fork >= *from).map_or(0, |&(_, gas)| gas);
        let (dev, intrinsic) =
            (Dev::with(Config::new(rules(fork))), rules(fork).intrinsic_gas(&data));
        assert_eq!((intrinsic.calldata, intrinsic.floor), (20_000, floor), "{fork}");
        let idle = dev.deploy(&[0]);
        let gas = floor.max(intrinsic.base + intrinsic.calldata);
        assert_eq!(dev.client.estimate_gas(idle, &data).unwrap(), gas, "{fork}");
        assert_eq!(dev.client.send(idle, &data).unwrap().gas_used, gas, "{fork}");
    }
}

#[test]
fn a_precompile_is_warm_and_costs_the_same_on_every_path() {
    for &fork in Hardfork::ALL {
        let dev = Dev::with(Config::new(rules(fork)));
        let code = contracts::forward(EXT5_SQUARE);
        let (caller, input) = (dev.deploy(&code), element(3));
        for target in [EXT5_SQUARE, caller] {
            assert_eq!(dev.client.call(target, &input.0).unwrap()[..], element(9)[..]);
        }
        let receipt = dev.client.send(caller, &input.0).unwrap();
        let intrinsic = rules(fork).intrinsic_gas(&input.0);
        // 50 gas of opcodes, 100 for a warm call, 50 for the precompile.
        let spent = intrinsic.base + intrinsic.calldata + 50 + 100 + 50;
        assert_eq!(receipt.gas_used, spent.max(intrinsic.floor), "{fork}");

        let request = json!({ "to": caller, "data": input });
        let trace =
            dev.ask("debug_traceCall", json!([request, "latest", { "tracer": "callTracer" }]));
        assert_eq!(number(&trace["gasUsed"]), receipt.gas_used, "{fork}");
        let listed = dev.ask("eth_createAccessList", json!([request]));
        assert_eq!(
            (number(&listed["gasUsed"]), &listed["accessList"]),
            (receipt.gas_used, &json!([]))
        );

        let mut sandbox = Sandbox::new(rules(fork));
        assert_eq!(sandbox.deploy(&contracts::initcode(&code)).unwrap(), caller);
        assert_eq!(sandbox.call(caller, &input.0).unwrap().tx_gas_used(), receipt.gas_used);
        let block = sandbox.prepare_block(&vec![(caller, input.into(), 100_000); 3]);
        for _ in 0..2 {
            let run = sandbox.run_block(&block).unwrap();
            assert_eq!((run.gas_used, run.successes), (3 * receipt.gas_used, vec![true; 3]));
        }
    }
}

#[test]
fn the_sandbox_shows_an_inspector_each_step() {
    struct Steps(u64);
    impl<Context> revm::Inspector<Context> for Steps {
        fn step(&mut self, _: &mut revm::interpreter::Interpreter, _: &mut Context) {
            self.0 += 1;
        }
    }
    let (mut sandbox, mut steps) = (Sandbox::new(rules(Hardfork::Osaka)), Steps(0));
    let address = Address::repeat_byte(9);
    sandbox.set_code(address, Bytes::from_static(contracts::LOAD));
    assert!(sandbox.inspect(address, &[], &mut steps).unwrap().is_success());
    assert_eq!(steps.0, 7);
}
