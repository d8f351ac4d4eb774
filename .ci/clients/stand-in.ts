// Prints the stand-in's runtime code, as node/stand-in/StandIn.hex holds it.

import { compile } from "./solidity.js";

console.log(compile("node/stand-in/StandIn.sol", "StandIn").runtime.slice(2));
