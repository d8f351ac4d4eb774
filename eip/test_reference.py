"""Runs every vector through the reference implementation."""

import json
import unittest
from pathlib import Path

from reference import PRECOMPILES, Halt, call

PLENTY = 2**24


def precompile_name(address: int) -> str:
    return f"extfield_{PRECOMPILES[address][0].lower()}"


class Vectors(unittest.TestCase):
    def test_every_vector(self) -> None:
        addresses = {precompile_name(address): address for address in PRECOMPILES}
        covered = set()
        for path in sorted((Path(__file__).parent / "vectors").glob("*.json")):
            address = addresses[path.stem.split("-")[-1]]
            covered.add(address)
            for vector in json.loads(path.read_text()):
                data = bytes.fromhex(vector["Input"])
                with self.subTest(vector["Name"]):
                    if "ExpectedError" in vector:
                        reason = f"^{vector['ExpectedError']}$"
                        self.assertRaisesRegex(Halt, reason, call, address, data, PLENTY)
                        continue
                    output, gas = call(address, data, vector["Gas"])
                    self.assertEqual((output.hex(), gas), (vector["Expected"], vector["Gas"]))
                    self.assertRaisesRegex(Halt, "out of gas", call, address, data, gas - 1)
        self.assertEqual(covered, set(PRECOMPILES))
