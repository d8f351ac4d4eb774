use naga::back::{hlsl, msl};
use naga::valid::{ValidationFlags, Validator};

use super::field;
use crate::hashing::Hashing;
use crate::prime::Extension;
use crate::shader::{Circle, SOURCES, Shader};
use crate::{Hash, Prime};

fn shaders() -> Vec<Shader> {
    let prime = Prime::KoalaBear;
    let mut all = vec![Shader::Transpose, Shader::Gather, Shader::Ntt { prime, layers: 5 }];
    all.extend(
        [Shader::Remainder, Shader::Elementwise, Shader::Sum, Shader::Invert].map(|new| new(prime)),
    );
    for over in ["koalabear-ext5", "koalabear-ext8"].map(|name| Extension::of(field(name))) {
        all.extend([Shader::Contract(over), Shader::Round(over)]);
    }
    for &hash in Hash::ALL {
        let hashing = Hashing { hash, digest_bytes: 25 };
        all.extend([Shader::Leaves, Shader::Level, Shader::Subtrees].map(|new| new(hashing)));
    }
    use Circle::*;
    all.extend([Twiddles, Copy, Quotient, Evaluate, Deep, Lower, Fold].map(Shader::Circle));
    for flag in [false, true] {
        all.push(Shader::Grind { unrolled: flag });
        all.extend(
            [Fft { inverse: flag, layers: 5 }, Across { inverse: flag }].map(Shader::Circle),
        );
    }
    all
}

#[test]
fn every_kernel_translates_to_hlsl_and_msl() {
    let mut sources = String::new();
    for (shader, wide) in shaders().into_iter().flat_map(|one| [(one, false), (one, true)]) {
        let source = shader.source(wide);
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{shader:?}: {}", error.emit_to_string(&source)));
        let capabilities = hlsl::supported_capabilities() & msl::supported_capabilities();
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();

        let (shader_model, immediates_target) = (hlsl::ShaderModel::V6_0, Some(Default::default()));
        let options = hlsl::Options { shader_model, immediates_target, ..Default::default() };
        let mut text = String::new();
        hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert!(text.contains("[numthreads(128, 1, 1)]"), "{shader:?}");

        let options = msl::Options { lang_version: (2, 4), ..Default::default() };
        let (text, _) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(text.contains("kernel void main_("), "{shader:?}");
        sources += &source;
    }
    // `extension.wgsl` is expanded, so the files are known by their first lines.
    for file in &SOURCES[1..] {
        assert!(sources.contains(file.lines().next().unwrap()), "no kernel has {file}");
    }
}

/// naga's HLSL writer puts the count in place only where an entry point reads its own argument.
/// A function that is passed the argument gets the workgroup's id instead.
#[test]
fn no_kernel_asks_for_the_number_of_workgroups() {
    assert!(SOURCES.iter().all(|source| !source.contains("@builtin(num_workgroups)")));
}
