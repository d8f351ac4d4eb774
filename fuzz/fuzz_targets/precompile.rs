//! Every backend gives the portable path's outcome, and none panics.

#![no_main]

use std::sync::LazyLock;

use extfield_precompiles::{Backend, Field, Operation, PrecompileSet, Shape};

static SET: LazyLock<PrecompileSet> = LazyLock::new(PrecompileSet::all);

fn compare(address: u16, input: &[u8]) {
    let expected = SET.run_on(Backend::Portable, address, input, u64::MAX);
    for backend in Backend::available().skip(1) {
        assert_eq!(SET.run_on(backend, address, input, u64::MAX), expected, "{backend:?}");
    }
    if let Ok(output) = expected {
        assert_eq!(output.bytes.len(), Shape::parse(address, input).unwrap().output_size());
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[operation, field, flags, n, m, at0, at1, flip], rest)) = data.split_first_chunk()
    else {
        return;
    };
    let operation = Operation::ALL[usize::from(operation) % Operation::ALL.len()];
    let field = Field::ALL[usize::from(field) % Field::ALL.len()];
    let Some(address) = operation.address(field) else { return };
    compare(address, rest);

    // Raw bytes are seldom a long valid input, so they also fill one, with at most one fault.
    let (flags, n, m) = ((flags % 4).into(), n.into(), (m % 32).into());
    let Ok(shape) = Shape::new(operation, field, flags, n, m) else { return };
    let mut values = rest.as_chunks().0.iter().cycle().map(|&bytes| u32::from_be_bytes(bytes));
    let (greatest, spare_bits) = (field.greatest_lane(), field.greatest_lane().leading_zeros());
    let mut input = shape.encode(|coefficients| {
        coefficients.fill_with(|| (values.next().unwrap_or(0) >> spare_bits).min(greatest));
    });
    if let Some(byte) = input.get_mut(usize::from(u16::from_be_bytes([at0, at1]))) {
        *byte ^= flip;
    }
    compare(address, &input);
});
