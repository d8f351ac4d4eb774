//! Sets: what they serve, what they charge, and their files.

use extfield_precompiles::vectors::worst_shape;
use extfield_precompiles::{Error, Field, Operation, PrecompileSet, Shape};

const EXT5: Field = Field::KoalaBearExt5;

#[test]
fn the_published_set_has_the_published_addresses_and_prices() {
    use Operation::*;
    let set = PrecompileSet::published();
    for (operation, flags, n, address, gas) in [
        (Mul, 0, 1, 0x0501, 50),
        (Square, 0, 1, 0x0502, 50),
        (Add, 0, 1, 0x0503, 50),
        (Sub, 0, 1, 0x0504, 50),
        (MulBase, 0, 1, 0x0505, 50),
        (MulBatch, 0, 0, 0x0511, 0),
        (SquareBatch, 0, 7, 0x0512, 350),
        (MulBaseBatch, 0, 2000, 0x0513, 100_000),
        (Mac, 1, 1024, 0x0f01, 2098),
        (LinProd, 0, 10, 0x0f02, 90),
        (LinProd, 1, 10, 0x0f02, 90),
        (LinProd, 3, 10, 0x0f02, 80),
    ] {
        let shape = Shape::new(operation, EXT5, flags, n, 0).unwrap();
        assert_eq!((shape.address(), set.gas(&shape)), (address, Ok(gas)), "{operation}");
    }
    assert_eq!(set.addresses().len(), 3 * 8 + 2);
}

#[test]
fn all_serves_everything_and_never_below_the_identity_precompile() {
    let set = PrecompileSet::all();
    for (&operation, &field) in
        Operation::ALL.iter().flat_map(|o| Field::ALL.iter().map(move |f| (o, f)))
    {
        for &flags in operation.flags() {
            let sizes = (0..12).flat_map(|n| (0..10).map(move |m| (n, m)));
            let small = sizes.filter_map(|(n, m)| Shape::new(operation, field, flags, n, m).ok());
            for shape in small.chain(worst_shape(operation, field, flags)) {
                let words = shape.input_size().max(shape.output_size()).div_ceil(32) as u64;
                assert!(set.gas(&shape).unwrap() >= 15 + 3 * words, "{shape:?}");
            }
        }
    }
}

#[test]
fn a_set_refuses_what_it_omits() {
    let text =
        "version = 1\n[[price]]\noperation = 'mac'\nfields = ['QM31']\nflags = [1]\nitem = 0.25";
    let set = PrecompileSet::from_toml(text).unwrap();
    let run = |operation, field, flags| {
        let shape = Shape::new(operation, field, flags, 5, 0).unwrap();
        set.run(shape.address(), &shape.encode(|_| ()), 2).map(|output| output.gas)
    };
    assert_eq!(run(Operation::Mac, Field::Qm31, 1), Ok(2));
    assert_eq!(run(Operation::Mac, Field::Qm31, 0), Err(Error::Flags));
    assert_eq!(run(Operation::Mac, EXT5, 1), Err(Error::Field));
    assert_eq!(run(Operation::MulBatch, EXT5, 0), Err(Error::NoPrecompile));
    assert_eq!(set.addresses(), [0x0f01]);
}

#[test]
fn exactly_the_addresses_of_all_name_an_operation() {
    let named: Vec<u16> =
        (0..=u16::MAX).filter(|&address| Operation::at(address).is_some()).collect();
    assert_eq!(named, PrecompileSet::all().addresses());
}

#[test]
fn sets_are_edited_by_operation() {
    let all = PrecompileSet::all();
    let less = all.without(Operation::Mac);
    assert!(!less.serves(Operation::Mac, 0, EXT5) && less.serves(Operation::Mul, 0, EXT5));
    assert_eq!(less.with(Operation::Mac, &all), all);
    let shape = Shape::new(Operation::Mul, EXT5, 0, 1, 0).unwrap();
    assert_eq!(PrecompileSet::published().scaled(10).gas(&shape), Ok(500));
}

#[test]
fn built_in_sets_survive_a_file_as_windows_saves_it() {
    for name in PrecompileSet::NAMES {
        let set = PrecompileSet::named(name).unwrap();
        let text = format!("\u{feff}{}", set.to_toml().replace('\n', "\r\n"));
        assert_eq!(PrecompileSet::from_toml(&text).unwrap(), set, "{name}");
    }
}

#[test]
fn a_file_serves_a_binary_field_only_by_name() {
    let set = |fields| {
        let text = format!("version = 1\n[[price]]\noperation = 'MAT_VEC'\nbase = 1\n{fields}");
        Vec::from_iter(PrecompileSet::from_toml(&text).unwrap().entries().map(|e| (e.1, e.2)))
    };
    assert_eq!(set("").len(), 4 * Field::PRIME.len());
    assert!(set("").iter().all(|(_, field)| !field.is_binary()));
    assert_eq!(set("fields = ['GHASH']"), [(0, Field::Ghash), (2, Field::Ghash)]);
}

#[test]
fn the_drafts_set_knows_no_binary_field() {
    let (eip, shape) =
        (PrecompileSet::eip(), Shape::new(Operation::MulEach, Field::Ghash, 0, 1, 0));
    let input = shape.unwrap().encode(|_| ());
    for length in [8, 39, 40] {
        assert_eq!(eip.run(0x0f06, &input[..length], u64::MAX), Err(Error::Field));
    }
    assert_eq!(PrecompileSet::all().run(0x0f06, &input[..39], u64::MAX), Err(Error::Length));
}

#[test]
fn the_opcode_is_in_no_set_but_its_own_and_survives_edits() {
    for &name in PrecompileSet::NAMES {
        assert_eq!(PrecompileSet::named(name).unwrap().has_mulfield(), name == "mulfield");
    }
    let edited = PrecompileSet::all().with_mulfield().without(Operation::Mac).scaled(2);
    assert!(edited.in_fields(Field::PRIME).has_mulfield());
    assert_eq!(PrecompileSet::from_toml(&edited.to_toml()).unwrap(), edited);
}

#[test]
fn a_bad_file_names_its_fault() {
    let error = |text: &str| PrecompileSet::from_toml(text).unwrap_err().to_string();
    for (table, fault) in [
        ("operation = 'DIV'\nbase = 1", "unknown operation \"DIV\""),
        ("operation = 'MAC'\nfields = ['goldilocks']\nbase = 1", "unknown field \"goldilocks\""),
        ("operation = 'MUL'\nfields = ['qm31']\nbase = 1", "unsupported field"),
        ("operation = 'LIN_PROD'\nflags = [2]\nbase = 1", "unsupported flags"),
        ("operation = 'MAT_VEC'\nfields = ['ghash']\nflags = [1]\nbase = 1", "unsupported flags"),
        ("operation = 'MAC'\nflags = [0, 0]\nbase = 1", "already has a price"),
        ("operation = 'MAC'\nbase = -1", "`base` is -1"),
        ("operation = 'MAC'\nitem = nan", "`item` is NaN"),
        ("operation = 'MAC'\nitem = 0.0001", "three decimals"),
        ("operation = 'MAC'\ncell = 1", "has no rows"),
        ("operation = 'MAC'\nper_item = 1", "unknown field `per_item`"),
        ("operation = 'MAC'", "no price"),
    ] {
        let message = error(&format!("version = 1\n[[price]]\n{table}"));
        assert!(message.contains(fault), "{message}");
    }
    assert!(error("").contains("version"));
    assert!(error("version = 2\nnew = 1").contains("has version 2"));
    assert!(error(&"#".repeat(2 << 20)).contains("limit"));
    assert_eq!(PrecompileSet::named("al"), None);
}

#[test]
fn eip_is_the_set_of_the_draft_and_minimal_its_other_name() {
    for name in ["eip", "Minimal"] {
        let set = PrecompileSet::named(name).unwrap();
        assert_eq!(set.addresses(), [0x0f03, 0x0f04, 0x0f05, 0x0f06, 0x0f07], "{name}");
    }
}
