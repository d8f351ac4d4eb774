package main

import (
	"bufio"
	"bytes"
	"context"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/beacon/engine"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/rpc"
)

type testNode struct {
	*ethclient.Client
	engine *rpc.Client
	enode  string
}

func startNode(t *testing.T, arguments ...string) testNode {
	secret, file := [32]byte{1}, filepath.Join(t.TempDir(), "secret")
	check(t, os.WriteFile(file, []byte(hexutil.Encode(secret[:])), 0o600))
	command := exec.Command(os.Args[0], append(arguments, "--port", "0", "--jwt-secret", file)...)
	var errors bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), asNode+"=1"), &errors
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	t.Cleanup(func() {
		check(t, command.Process.Signal(os.Interrupt))
		if err := command.Wait(); err != nil || t.Failed() {
			t.Errorf("%v ended with %v:\n%.2000s", arguments, err, &errors)
		}
	})
	var n testNode
	for lines := bufio.NewScanner(output); lines.Scan(); {
		words := strings.Fields(lines.Text())
		switch url := words[len(words)-1]; words[0] {
		case "Peers":
			n.enode = url
		case "Engine":
			n.engine, err = rpc.DialOptions(t.Context(), url, rpc.WithHTTPAuth(node.NewJWTAuth(secret)))
			check(t, err)
		case "Listening":
			n.Client, err = ethclient.Dial(url)
			check(t, err)
			return n
		}
	}
	t.Fatal("the node did not start")
	return n
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for !done() {
		if ctx.Err() != nil {
			t.Fatal("timed out before", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// send sends the hex in a file, and returns the receipt of its success.
func (n testNode) send(t *testing.T, to *common.Address, file string) (receipt *types.Receipt) {
	data, err := os.ReadFile(file)
	check(t, err)
	var accounts []common.Address
	check(t, n.Client.Client().Call(&accounts, "eth_accounts"))
	var hash common.Hash
	request := map[string]any{"from": accounts[0], "to": to, "data": strings.TrimSpace(string(data))}
	check(t, n.Client.Client().Call(&hash, "eth_sendTransaction", request))
	eventually(t, "a receipt", func() bool {
		receipt, _ = n.TransactionReceipt(t.Context(), hash)
		return receipt != nil
	})
	if receipt.Status != types.ReceiptStatusSuccessful {
		t.Fatal(file, "failed")
	}
	return receipt
}

// follow names a head, as a consensus client would. Only a peer can supply its blocks.
func (n testNode) follow(t *testing.T, head common.Hash) engine.PayloadStatusV1 {
	var response engine.ForkChoiceResponse
	eventually(t, "a verdict on the head", func() bool {
		check(t, n.engine.Call(&response, "engine_forkchoiceUpdatedV3", engine.ForkchoiceStateV1{HeadBlockHash: head}, nil))
		return response.PayloadStatus.Status != engine.SYNCING
	})
	return response.PayloadStatus
}

func TestAPeerValidatesAProofAndAStockNodeRejectsIt(t *testing.T) {
	folder := t.TempDir()
	check(t, rust("verifier", "--workload", "whir-100-strict", "--arithmetic", "precompiles", "--out", folder).Run())
	maker := startNode(t, "--dev", "--precompiles", "minimal")
	plain := maker.send(t, &common.Address{0xaa}, filepath.Join(folder, "calldata.hex"))
	deployed := maker.send(t, nil, filepath.Join(folder, "initcode.hex"))
	verified := maker.send(t, &deployed.ContractAddress, filepath.Join(folder, "calldata.hex"))
	want, err := maker.HeaderByHash(t.Context(), verified.BlockHash)
	check(t, err)

	peer := startNode(t, "--precompiles", "minimal", "--peer", maker.enode)
	if verdict := peer.follow(t, verified.BlockHash); verdict.Status != engine.VALID {
		t.Fatalf("the peer says %+v", verdict)
	}
	got, err := peer.HeaderByNumber(t.Context(), nil)
	check(t, err)
	// The state itself must be there, and not only a header that names its root.
	code, err := peer.CodeAt(t.Context(), deployed.ContractAddress, verified.BlockNumber)
	check(t, err)
	if got.Hash() != want.Hash() || got.Root != want.Root || len(code) == 0 {
		t.Errorf("the peer is at block %d with root %s, want %d with %s", got.Number, got.Root, want.Number, want.Root)
	}

	stock := startNode(t, "--precompiles", "none", "--peer", maker.enode)
	if verdict := stock.follow(t, plain.BlockHash); verdict.Status != engine.VALID {
		t.Fatalf("the stock node says %+v of a block that calls no precompile", verdict)
	}
	// The verifier's constructor calls the precompiles already.
	block, err := maker.BlockByHash(t.Context(), deployed.BlockHash)
	check(t, err)
	payload := engine.BlockToExecutableData(block, new(big.Int), nil, nil).ExecutionPayload
	var verdict engine.PayloadStatusV1
	check(t, stock.engine.Call(&verdict, "engine_newPayloadV4", payload, []common.Hash{}, block.BeaconRoot(), []hexutil.Bytes{}))
	if verdict.Status != engine.INVALID || verdict.LatestValidHash == nil || *verdict.LatestValidHash != plain.BlockHash {
		t.Fatalf("the stock node says %+v of the deployment", verdict)
	}
	t.Log("the stock node says:", *verdict.ValidationError)
}
