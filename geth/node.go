package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/catalyst"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/eth/syncer"
	"github.com/ethereum/go-ethereum/eth/tracers"
	_ "github.com/ethereum/go-ethereum/eth/tracers/native" // callTracer and its kin
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/p2p/enode"
	"github.com/ethereum/go-ethereum/rpc"
)

const loopback = "127.0.0.1"

type options struct {
	dev                        bool
	port, enginePort, peerPort int
	secret, genesis, folder    string
	set                        string // empty unless the flag is given
	peers                      []*enode.Node
}

func (o options) nodeConfig() *node.Config {
	config := node.DefaultConfig
	config.Name, config.DataDir, config.JWTSecret = "extfield-geth", o.folder, o.secret
	config.HTTPHost, config.WSHost, config.AuthAddr = loopback, loopback, loopback
	config.HTTPPort, config.WSPort, config.AuthPort = o.port, o.port, o.enginePort
	config.HTTPModules = []string{"eth", "net", "web3", "debug", "txpool"}
	config.WSModules = config.HTTPModules
	config.P2P = p2p.Config{
		ListenAddr:  fmt.Sprintf("%s:%d", loopback, o.peerPort),
		MaxPeers:    16,
		NoDiscovery: true,
		StaticNodes: o.peers,
	}
	return &config
}

// start returns a running node, its precompiles, and what to call once it is closed.
func start(o options) (stack *node.Node, contracts precompiles, cleanUp func(), err error) {
	config := ethconfig.Defaults
	if config.Genesis, err = loadGenesis(o.genesis); err != nil {
		return nil, nil, nil, err
	}
	config.NetworkId, config.SyncMode = config.Genesis.Config.ChainID.Uint64(), ethconfig.FullSync
	config.Miner.GasCeil = config.Genesis.GasLimit
	config.Miner.GasPrice.SetUint64(config.TxPool.PriceLimit)
	// Mainnet's caches would take gigabytes.
	config.DatabaseCache, config.TrieCleanCache, config.TrieDirtyCache, config.SnapshotCache = 64, 16, 16, 16

	keys, err := os.MkdirTemp("", "extfield-geth-keys")
	if err != nil {
		return nil, nil, nil, err
	}
	cleanUp = func() { os.RemoveAll(keys) }
	if stack, err = node.New(o.nodeConfig()); err != nil {
		cleanUp()
		return nil, nil, nil, err
	}
	// The node holds the folder's lock by now, and has run no block yet.
	var backend *eth.Ethereum
	if contracts, err = chooseSet(o.set, stack.InstanceDir()); err == nil {
		register(contracts)
		backend, err = serve(stack, &config)
	}
	if err == nil && o.dev {
		err = registerDev(stack, backend, keys)
	}
	if err == nil {
		err = stack.Start()
	}
	if err != nil {
		stack.Close()
		cleanUp()
		return nil, nil, nil, err
	}
	return stack, contracts, cleanUp, nil
}

// serve registers the services of cmd/geth, which cannot be imported.
func serve(stack *node.Node, config *ethconfig.Config) (*eth.Ethereum, error) {
	backend, err := eth.New(stack, config)
	if err != nil {
		return nil, err
	}
	logs := filters.NewFilterAPI(filters.NewFilterSystem(backend.APIBackend, filters.Config{}))
	stack.RegisterAPIs(append(tracers.APIs(backend.APIBackend), rpc.API{Namespace: "eth", Service: logs}))
	if _, err := syncer.Register(stack, backend, syncer.Config{}); err != nil {
		return nil, err
	}
	return backend, catalyst.Register(stack, backend)
}

func gethVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/ethereum/go-ethereum" {
				return module.Version
			}
		}
	}
	return "of an unknown version"
}
