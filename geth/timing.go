package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/consensus/beacon"
	"github.com/ethereum/go-ethereum/consensus/ethash"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/rawdb"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
)

// timingRequest asks for a block of calls to each contract.
type timingRequest struct {
	Version      int
	Set          string
	Transactions int    // in a block
	Gas          uint64 // of a transaction
	Passes       int
	Codes        []hexutil.Bytes
}

// timing is one import of the block of Codes[Code].
type timing struct {
	Client  string  `json:"client"`
	Code    int     `json:"code"`
	GasUsed uint64  `json:"gas_used"`
	Seconds float64 `json:"seconds"`
}

var filler = common.HexToAddress("0xb1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1")

// timeBlocks answers a request with a line of JSON for each import.
func timeBlocks(in io.Reader, out io.Writer) error {
	var request timingRequest
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("the input is no request of `extfield price`: %w", err)
	}
	if request.Version != 1 || request.Transactions < 1 || request.Transactions > 255 || request.Gas < 2*params.TxGas || request.Gas > params.MaxTxGas {
		return errors.New("the request is not of version 1, or its blocks are out of range")
	}
	contracts, err := parseSet(request.Set)
	if err != nil {
		return err
	}
	register(contracts)

	geneses, blocks := make([]*core.Genesis, len(request.Codes)), make([]*types.Block, len(request.Codes))
	// Each pass visits every block, so that a slow second cannot spoil all timings of one.
	for pass := range request.Passes {
		for i, code := range request.Codes {
			if pass == 0 {
				if geneses[i], blocks[i], err = request.fill(code); err != nil {
					return fmt.Errorf("block %d: %w", i, err)
				}
			}
			elapsed, err := timeImport(geneses[i], blocks[i])
			if err != nil {
				return fmt.Errorf("block %d: %w", i, err)
			}
			if err := json.NewEncoder(out).Encode(timing{client(), i, blocks[i].GasUsed(), elapsed.Seconds()}); err != nil {
				return err
			}
		}
	}
	return nil
}

// fill makes the first block of a chain that has this code. A transaction's data is its number.
func (r timingRequest) fill(code []byte) (*core.Genesis, *types.Block, error) {
	genesis := devGenesis(uint64(r.Transactions) * r.Gas)
	genesis.Alloc[filler] = types.Account{Code: code, Balance: common.Big0}
	_, blocks, receipts := core.GenerateChainWithGenesis(genesis, beacon.New(ethash.NewFaker()), 1, func(_ int, b *core.BlockGen) {
		b.SetParentBeaconRoot(common.Hash{})
		for i := range r.Transactions {
			tx := &types.LegacyTx{Nonce: uint64(i), To: &filler, Gas: r.Gas, GasPrice: b.BaseFee(), Data: []byte{byte(i)}}
			b.AddTx(types.MustSignNewTx(devKeys()[0], b.Signer(), tx))
		}
	})
	for _, receipt := range receipts[0] {
		if receipt.Status != types.ReceiptStatusSuccessful {
			return nil, nil, errors.New("a transaction failed")
		}
	}
	return genesis, blocks[0], nil
}

// timeImport has a fresh chain validate the block.
func timeImport(genesis *core.Genesis, block *types.Block) (time.Duration, error) {
	// The prefetcher would run ecrecover ahead on spare cores, which a worst block would not allow:
	// each of its inputs would depend on the transaction before.
	config := core.DefaultConfig()
	config.NoPrefetch = true
	chain, err := core.NewBlockChain(rawdb.NewMemoryDatabase(), genesis, beacon.New(ethash.NewFaker()), config)
	if err != nil {
		return 0, err
	}
	defer chain.Stop()
	runtime.GC()
	start := time.Now()
	_, err = chain.InsertChain(types.Blocks{block})
	return time.Since(start), err
}

// client names what decides the speed of ecrecover: without cgo it is several times slower.
func client() string {
	curve := "ecrecover in Go"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		curve = "libsecp256k1"
	}
	return fmt.Sprintf("go-ethereum %s (%s, %s, %d cores)", gethVersion(), runtime.Version(), curve, runtime.GOMAXPROCS(0))
}
