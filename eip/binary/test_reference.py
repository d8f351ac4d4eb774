"""Runs the vectors of the binary fields through their reference implementation."""

import json
import unittest
from pathlib import Path

from reference import PRECOMPILES, Halt, call, mulfield


class Vectors(unittest.TestCase):
    def check(self, address: int, file: str) -> None:
        for vector in json.loads((Path(__file__).parent / "vectors" / file).read_text()):
            data = bytes.fromhex(vector["Input"])
            with self.subTest(vector["Name"]):
                error, gas = vector.get("ExpectedError", "out of gas"), vector.get("Gas", 2**24)
                if "Expected" in vector:
                    self.assertEqual(
                        call(address, data, gas), (bytes.fromhex(vector["Expected"]), gas)
                    )
                self.assertRaisesRegex(Halt, f"^{error}$", call, address, data, gas - 1)

    def test_every_precompile(self) -> None:
        for address, (name, _, _) in PRECOMPILES.items():
            self.check(address, f"extfield_{name.lower()}.json")
            self.check(address, f"fail-extfield_{name.lower()}.json")

    def test_the_opcode_on_a_case_of_its_draft(self) -> None:
        a, b = 0x0123456789ABCDEF1122334455667788, 0xFEDCBA98765432108877665544332211
        self.assertEqual(mulfield(a | 7 << 128, b | 1 << 255), 0x6BFE016ED9BC44D6F9B43E74DDD05CD0)
