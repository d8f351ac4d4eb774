package main

import (
	"crypto/ecdsa"
	"encoding/json"
	"fmt"
	"math/big"
	"os"

	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
)

const (
	devChainID  = 31337
	devGasLimit = 60_000_000
)

// devKeys returns the keys of Anvil's ten accounts, which everybody knows.
func devKeys() []*ecdsa.PrivateKey {
	var keys []*ecdsa.PrivateKey
	for _, text := range []string{
		"ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80",
		"59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d",
		"5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a",
		"7c852118294e51e653712a81e05800f419141751be58f605c371e15141b007a6",
		"47e179ec197488593b187f80a00eb0da91f1b9d0b13f8733639f19c30a34926a",
		"8b3a350cf5c34c9194ca85829a2df0ec3153be0318b5e2d3348e872092edffba",
		"92db14e403b83dfe3df233f83dfa3a0d7096f21ca9b0d6d6b8d88b2b4ec1564e",
		"4bbbf85ce3377467afe5d46f804f221813b2bb87f24d81f60f1fcdbf7cbf4356",
		"dbda1821b80551c9d65939329250298aa3472ba22feea921c0cf5d620ea67b97",
		"2a871d0798f97d79848a013d4936a73bf4cc922c825d33c1cf7073dff6d409c6",
	} {
		key, err := crypto.HexToECDSA(text)
		if err != nil {
			panic(err)
		}
		keys = append(keys, key)
	}
	return keys
}

// devGenesis is geth's own development chain, held at Osaka, with 10,000 ether in each account.
func devGenesis(gasLimit uint64) *core.Genesis {
	genesis := core.DeveloperGenesisBlock(gasLimit, nil)
	genesis.Config.ChainID, genesis.Config.BogotaTime = big.NewInt(devChainID), nil
	balance := new(big.Int).Mul(big.NewInt(10_000), big.NewInt(params.Ether))
	for _, key := range devKeys() {
		genesis.Alloc[crypto.PubkeyToAddress(key.PublicKey)] = types.Account{Balance: balance}
	}
	return genesis
}

func loadGenesis(path string) (*core.Genesis, error) {
	if path == "" {
		return devGenesis(devGasLimit), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	genesis := new(core.Genesis)
	if err := json.NewDecoder(asText(file)).Decode(genesis); err != nil {
		return nil, fmt.Errorf("%s is no genesis file: %w", path, err)
	}
	if genesis.Config == nil || genesis.Config.ChainID == nil {
		return nil, fmt.Errorf("%s has no config.chainId", path)
	}
	return genesis, nil
}
