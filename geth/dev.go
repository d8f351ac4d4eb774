package main

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/rpc"
)

// maxPooledBytes is the longest transaction that geth's pool takes. A block may hold longer ones.
const maxPooledBytes = 128 << 10

// devAPI overrides three methods of `eth`, so that a proof too long for the pool still gets a block.
type devAPI struct {
	backend  *eth.Ethereum
	sealer   *sealer
	stock    *rpc.Client
	keys     *keystore.KeyStore
	accounts []common.Address
	sending  sync.Mutex // from choosing a nonce to using it
}

// registerDev unlocks the accounts, whose key files go to folder, and starts making blocks.
func registerDev(stack *node.Node, backend *eth.Ethereum, folder string) error {
	// The least scrypt parameters, as these keys are no secret.
	api := &devAPI{backend: backend, stock: stack.Attach(), keys: keystore.NewKeyStore(folder, 2, 1)}
	for _, key := range devKeys() {
		account, err := api.keys.ImportECDSA(key, "")
		if err != nil {
			return err
		}
		if err := api.keys.Unlock(account, ""); err != nil {
			return err
		}
		api.accounts = append(api.accounts, account.Address)
	}
	stack.AccountManager().AddBackend(api.keys)
	api.sealer = &sealer{backend: backend}
	stack.RegisterLifecycle(api.sealer)
	stack.RegisterAPIs([]rpc.API{{Namespace: "eth", Service: api}})
	return nil
}

// Accounts lists them in Anvil's order.
func (api *devAPI) Accounts() []common.Address {
	return api.accounts
}

// SendTransaction has geth fill in the request, and signs it.
func (api *devAPI) SendTransaction(ctx context.Context, request json.RawMessage) (common.Hash, error) {
	var sender struct{ From common.Address }
	if err := json.Unmarshal(request, &sender); err != nil {
		return common.Hash{}, err
	}
	if !api.keys.HasAddress(sender.From) {
		return common.Hash{}, fmt.Errorf("the account %s is not unlocked", sender.From)
	}
	api.sending.Lock()
	defer api.sending.Unlock()
	var filled struct{ Raw hexutil.Bytes }
	if err := api.stock.CallContext(ctx, &filled, "eth_fillTransaction", request); err != nil {
		return common.Hash{}, err
	}
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(filled.Raw); err != nil {
		return common.Hash{}, err
	}
	tx, err := api.keys.SignTx(accounts.Account{Address: sender.From}, tx, api.backend.BlockChain().Config().ChainID)
	if err != nil {
		return common.Hash{}, err
	}
	return api.send(ctx, tx)
}

// SendRawTransaction takes a signed transaction of any length.
func (api *devAPI) SendRawTransaction(ctx context.Context, raw hexutil.Bytes) (common.Hash, error) {
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(raw); err != nil {
		return common.Hash{}, err
	}
	return api.send(ctx, tx)
}

func (api *devAPI) send(ctx context.Context, tx *types.Transaction) (common.Hash, error) {
	if tx.Size() > maxPooledBytes && tx.Type() != types.BlobTxType {
		return tx.Hash(), api.sealer.seal(tx)
	}
	if err := api.backend.APIBackend.SendTx(ctx, tx); err != nil {
		return common.Hash{}, err
	}
	return tx.Hash(), api.sealer.seal()
}
