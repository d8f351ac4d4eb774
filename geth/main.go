// Command extfield-geth is unmodified go-ethereum, with the extfield precompiles from Osaka on.
package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/ethereum/go-ethereum/log"
	"github.com/ethereum/go-ethereum/p2p/enode"
)

func main() {
	log.SetDefault(log.NewLogger(log.NewTerminalHandlerWithLevel(os.Stderr, slog.LevelError, false)))
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	var o options
	flag.StringVar(&o.set, "precompiles", "", "all, eip (also called minimal), published, none, or a price set's `file`\n(default: what the --datadir was made with, or else all)")
	verbose := flag.Bool("verbose", false, "print go-ethereum's log")
	timing := flag.Bool("time-blocks", false, "start no node, and time the blocks that 'extfield price' sends")
	flag.BoolVar(&o.dev, "dev", false, "unlock Anvil's accounts, and make a block for each transaction")
	flag.IntVar(&o.port, "port", 8545, "the port of JSON-RPC, over HTTP and WebSocket; 0 takes a free one")
	flag.IntVar(&o.enginePort, "engine-port", 0, "the port of the Engine API (default: a free one)")
	flag.StringVar(&o.secret, "jwt-secret", "", "the `file` with the Engine API's secret, made if it is missing")
	flag.IntVar(&o.peerPort, "p2p-port", 0, "the port for peers (default: a free one)")
	flag.StringVar(&o.genesis, "genesis", "", "a genesis `file` (default: an Osaka chain with Anvil's accounts)")
	flag.StringVar(&o.folder, "datadir", "", "the `folder` that keeps the chain (default: memory)")
	flag.Func("peer", "an `enode` URL to connect to; may be repeated", func(url string) error {
		peer, err := enode.ParseV4(url)
		o.peers = append(o.peers, peer)
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see --help", flag.Arg(0))
	}
	if *timing {
		return timeBlocks(os.Stdin, os.Stdout)
	}
	if *verbose {
		log.SetDefault(log.NewLogger(log.NewTerminalHandlerWithLevel(os.Stderr, slog.LevelInfo, false)))
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	// Recent state reaches the disk only in a clean stop, so a closed terminal must lead to one.
	// Under nohup it must lead to none.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(stop, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE)
	stack, contracts, cleanUp, err := start(o)
	if err != nil {
		return err
	}
	defer cleanUp()
	fmt.Printf("go-ethereum %s with %d more precompiles\n", gethVersion(), len(contracts))
	fmt.Println("Peers connect to", stack.Server().Self().URLv4())
	fmt.Println("Engine API on", stack.HTTPAuthEndpoint())
	fmt.Println("Listening on", stack.HTTPEndpoint())
	<-stop
	return stack.Close()
}
