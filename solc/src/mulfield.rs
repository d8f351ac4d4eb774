//! Puts the opcode `MULFIELD`, which solc does not know, where the sources have `sdiv`.
//!
//! Both take two words and give one, so nothing else in the code changes. The optimizer rewrites
//! `sdiv` only where an operand is a literal.

use alloy_primitives::Bytes;

const SDIV: u8 = 0x05;
const MULFIELD: u8 = 0x1f;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;
/// The legacy pipeline ends the instructions with this byte, and puts data after it.
const INVALID: u8 = 0xfe;

/// The initcode with the opcode in its constructor and in the `runtime` that it deploys, or `None`
/// unless that comes right after the constructor.
pub fn swap(initcode: &[u8], runtime: &[u8]) -> Option<Bytes> {
    let mut code = initcode.to_vec();
    let constructor = swap_instructions(&mut code);
    let deployed = code.get_mut(constructor..constructor + runtime.len())?;
    (deployed == runtime).then(|| swap_instructions(deployed))?;
    Some(code.into())
}

/// Returns where the data starts.
fn swap_instructions(code: &mut [u8]) -> usize {
    let mut place = 0;
    while let Some(opcode) = code.get_mut(place) {
        place += 1;
        match *opcode {
            SDIV => *opcode = MULFIELD,
            PUSH0..=PUSH32 => place += usize::from(*opcode - PUSH0),
            INVALID => break,
            _ => {}
        }
    }
    place
}

#[cfg(test)]
mod tests {
    use alloy_primitives::hex;

    use super::swap;

    #[test]
    fn only_instructions_are_swapped() {
        // Each part pushes the bytes of SDIV and INVALID, divides, and has data that looks like code.
        let runtime = hex!("6105fe 5f 05 fe 0505");
        let initcode = [&hex!("6005 05 fe")[..], &runtime, &hex!("05")].concat();
        let swapped = swap(&initcode, &runtime).unwrap();
        assert_eq!(swapped[..], hex!("6005 1f fe 6105fe 5f 1f fe 0505 05"));
    }

    #[test]
    fn another_layout_is_refused() {
        assert_eq!(swap(&hex!("05 fe 00 05"), &hex!("05")), None);
        assert_eq!(swap(&hex!("05 05"), &hex!("05")), None);
    }
}
