//! The Solidity stand-ins against the precompiles that they stand in for.

use alloy_primitives::{Address, Bytes, hex, keccak256};
use extfield_node::{Config, Hardfork, Rules, Sandbox};
use extfield_precompiles::{PrecompileSet, Shape};
use serde_json::json;

use crate::contracts::{EXT5_SQUARE, element};
use crate::{Dev, rules};

fn address(short: u16) -> Address {
    Address::left_padding_from(&short.to_be_bytes())
}

/// A stock chain that holds what a node with `set` serves from `eth_getCode`.
struct Etched {
    set: PrecompileSet,
    stock: Sandbox,
}

impl Etched {
    fn new(set: PrecompileSet) -> Self {
        let dev =
            Dev::with(Config::new(Rules::new(Hardfork::Osaka, set.clone())).with_stand_ins(true));
        let roomy = Rules::new(Hardfork::Cancun, PrecompileSet::none()).with_gas_limit(1 << 33);
        let mut stock = Sandbox::new(roomy);
        for short in set.addresses() {
            stock.set_code(address(short), dev.client.code(address(short)).unwrap());
        }
        Self { set, stock }
    }

    /// Asserts that both give the same output, or both fail, and says which.
    #[track_caller]
    fn agree(&self, short: u16, input: &[u8]) -> bool {
        let native =
            self.set.run(short, input, u64::MAX).ok().map(|output| Bytes::from(output.bytes));
        let result = self.stock.call(address(short), input).unwrap();
        assert!(!result.is_halt(), "{result:?}");
        let stand_in = result.is_success().then(|| result.into_output().unwrap());
        assert_eq!(
            stand_in,
            native,
            "{short:#06x} {}",
            hex::encode(&input[..input.len().min(256)])
        );
        native.is_some()
    }
}

fn dice() -> impl FnMut(usize) -> usize {
    let mut state = keccak256("stand-ins");
    move |sides| {
        state = keccak256(state);
        u32::from_be_bytes(state[..4].try_into().unwrap()) as usize % sides
    }
}

#[test]
fn they_agree_on_every_operation_field_and_flag_and_on_damaged_input() {
    let (all, mut roll) = (PrecompileSet::all(), dice());
    for etched in [Etched::new(all.clone()), Etched::new(PrecompileSet::published())] {
        let served = etched.set.addresses();
        for (operation, flags, field, _) in all.entries() {
            let sizes = [(0, 0), (0, 2), (1, 0), (1, 1), (3, 0), (3, 2)];
            let shapes =
                sizes.iter().filter_map(|&(n, m)| Shape::new(operation, field, flags, n, m).ok());
            for shape in shapes.filter(|shape| served.contains(&shape.address())) {
                let (at, prime, greatest) = (shape.address(), field.prime(), field.greatest_lane());
                let largest = shape.encode(|coefficients| coefficients.fill(greatest));
                assert_eq!(etched.agree(at, &largest), etched.set.serves(operation, flags, field));
                etched.agree(at, &shape.encode(|_| {}));
                let input = shape.encode(|coefficients| {
                    coefficients.fill_with(|| roll(greatest as usize + 1) as u32)
                });
                etched.agree(at, &input);
                etched.agree(at, &[&input[..], &[0]].concat());
                if !input.is_empty() {
                    etched.agree(at, &input[..input.len() - 1]);
                    let (mut damaged, lane) = (input.clone(), 4 * roll(input.len() / 4));
                    damaged[lane..lane + 4].copy_from_slice(&prime.to_be_bytes());
                    etched.agree(at, &damaged);
                    let mut damaged = input;
                    damaged[roll(8)] ^= 1 << roll(8);
                    etched.agree(at, &damaged);
                }
            }
        }
    }
}

#[test]
fn they_have_the_same_limits() {
    let etched = Etched::new(PrecompileSet::all());
    // An address, flags, n, and the length of the body, in KoalaBear itself.
    let call = |short, flags: u8, n: u16, body: usize| {
        etched.agree(
            short,
            &[&[0, 1][..], &n.to_be_bytes(), &[0, 0, 0, flags], &vec![0; body]].concat(),
        )
    };
    for over in [0, 1] {
        let (fits, more) = (over == 0, usize::from(over));
        assert_eq!(call(0x0f01, 0, 1024 + over, 64 * (1024 + more)), fits);
        assert_eq!(call(0x0f03, 2, 10 + over, 32 * (10 + more)), fits);
        assert_eq!(call(0x0f03, 0, 1 - over, 32 * (1 - more)), fits);
        assert_eq!(call(0x0f04, 1, 0, 4 * (1024 + more)), fits);
        assert_eq!(call(0x0f04, 3, 1024, 4 * (1024 + 64 + more)), fits);
        assert_eq!(call(0x0f05, 0, 64 + over, 64 * (64 + more)), fits);
    }
}

#[test]
fn the_nodes_own_evm_sees_no_code() {
    assert!(Dev::start().client.code(EXT5_SQUARE).unwrap().is_empty());
    let dev = Dev::with(Config::new(rules(Hardfork::Osaka)).with_stand_ins(true));
    assert!(!dev.client.code(EXT5_SQUARE).unwrap().is_empty());
    assert!(dev.client.code(address(0x0f03)).unwrap().is_empty());
    let code_size = json!([{ "data": "0x6105023b5f5260205ff3" }]);
    assert_eq!(dev.ask("eth_call", code_size), json!(element(0)));
}
