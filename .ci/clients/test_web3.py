"""web3.py against the node: `EXTFIELD=… python -m unittest test_web3`."""

import os
import subprocess
import unittest

from eth_account import Account
from eth_account.messages import encode_typed_data
from web3 import Web3
from web3.exceptions import ContractLogicError, Web3RPCError

KEY = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
# It stores the hash of its first blob, and logs.
KEEPER = "0x675f495f555f5fa0005f5260086018f3"
BLOB = b"\0\1" * 65_536


class Web3Py(unittest.TestCase):
    def setUp(self):
        command = [os.environ["EXTFIELD"], "node", "--port", "0"]
        node = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(node.kill)
        address = next(line for line in node.stdout if line.startswith("Listening on")).split()[-1]
        self.web3 = Web3(Web3.HTTPProvider(f"http://{address}"))
        self.eth = self.web3.eth
        self.eth.default_account = self.eth.accounts[0]
        self.keeper = self.mined(self.eth.send_transaction({"data": KEEPER})).contractAddress

    def mined(self, sent):
        return self.eth.wait_for_transaction_receipt(sent, poll_latency=0.01)

    def test_it_sends_filters_traces_and_proves(self):
        logs = self.eth.filter({"address": self.keeper})
        receipt = self.mined(self.eth.send_transaction({"to": self.keeper}))
        self.assertEqual(logs.get_new_entries(), receipt.logs)
        trace = self.web3.tracing.trace_transaction(receipt.transactionHash)
        self.assertEqual(trace[0].action.to, self.keeper)
        proof = self.eth.get_proof(self.keeper, [0])
        self.assertEqual(Web3.keccak(proof.accountProof[0]), self.eth.get_block("latest").stateRoot)
        [block] = self.eth.simulate_v1(
            {"blockStateCalls": [{"calls": [{"to": self.keeper}]}]}, "latest"
        )
        self.assertEqual(block["calls"][0]["gasUsed"], receipt.gasUsed)
        with self.assertRaises(ContractLogicError):
            self.eth.call({"data": "0x5f5ffd"})

    def test_the_node_signs(self):
        request = {"from": self.eth.default_account, "to": self.keeper}
        signed = self.eth.sign_transaction(request)
        self.assertEqual(self.eth.send_raw_transaction(signed["raw"]), signed["tx"]["hash"])
        types = {
            "EIP712Domain": [{"name": "name", "type": "string"}],
            "A": [{"name": "b", "type": "uint8"}],
        }
        data = {"types": types, "primaryType": "A", "domain": {"name": "c"}, "message": {"b": 1}}
        signature = self.eth.sign_typed_data(self.eth.default_account, data)
        signer = Account.recover_message(encode_typed_data(full_message=data), signature=signature)
        self.assertEqual(signer, self.eth.default_account)

    def test_a_blob_transaction_is_checked_and_mined(self):
        fees = {"maxFeePerGas": 10**10, "maxPriorityFeePerGas": 1, "maxFeePerBlobGas": 10}
        request = {
            "type": 3,
            "chainId": 31_337,
            "nonce": 1,
            "gas": 99_000,
            "to": self.keeper,
            **fees,
        }
        raw = bytes(Account.sign_transaction(request, KEY, blobs=[BLOB]).raw_transaction)
        with self.assertRaisesRegex(Web3RPCError, "invalid blobs"):
            self.eth.send_raw_transaction(raw.replace(BLOB, b"\0\2" + BLOB[2:]))
        receipt = self.mined(self.eth.send_raw_transaction(raw))
        self.assertEqual((receipt.blobGasUsed, receipt.blobGasPrice), (2**17, 1))
        [blob_hash] = self.eth.get_transaction(receipt.transactionHash).blobVersionedHashes
        self.assertEqual(self.eth.get_storage_at(self.keeper, 0), blob_hash)
        served = self.web3.provider.make_request("anvil_getBlobByHash", [blob_hash.to_0x_hex()])
        self.assertEqual(served["result"], "0x" + BLOB.hex())
