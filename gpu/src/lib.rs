//! A GPU back end for the prover, and the planner that picks its kernels.
