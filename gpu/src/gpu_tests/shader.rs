use crate::shader::SOURCES;

/// naga's HLSL writer puts the count in place only where an entry point reads its own argument.
/// A function that is passed the argument gets the workgroup's id instead.
#[test]
fn no_kernel_asks_for_the_number_of_workgroups() {
    assert!(SOURCES.iter().all(|source| !source.contains("@builtin(num_workgroups)")));
}
