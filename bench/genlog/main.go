// Genlog writes a generated log to standard output, and what it holds to
// standard error.
//
//	go run ./bench/genlog --scenario cascade --seed 7 > incident.jsonl
//	go run ./bench/genlog --scenario fleet --size 1GB --interleaved > big.jsonl
//	go run ./bench/genlog --repeat testdata/systems/shop --size 1GB --into logs
//	go run ./bench/genlog --scenario shop > testdata/incident.jsonl
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/bytedance/sonic"
	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/logtriage/logtriage/bench/gen"
)

func main() {
	var c gen.Config
	pflag.Uint64Var(&c.Seed, "seed", 1, "the same seed gives the same log")
	pflag.StringVar(&c.Scenario, "scenario", "plain", "plain, defining, healthy, shop, fleet, "+strings.Join(gen.Incidents(), ", "))
	pflag.Int64Var(&c.Records, "records", 0, "number of records")
	size := pflag.String("size", "0", "about this many bytes, such as 1GB")
	pflag.BoolVar(&c.Interleaved, "interleaved", false, "mix four loggers")
	pflag.BoolVar(&c.Meaningless, "meaningless", false, "replace every name and word by nonsense")
	system := pflag.String("repeat", "", "repeat the recorded system in this folder, with times and ids shifted")
	into := pflag.String("into", "logs", "the folder that --repeat adds to")
	pflag.Parse()
	if err := run(c, *size, *system, *into); err != nil {
		fmt.Fprintln(os.Stderr, "genlog:", err)
		os.Exit(2)
	}
}

func run(c gen.Config, size, system, into string) error {
	if pflag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: the log goes to standard output", pflag.Arg(0))
	}
	if c.Scenario == "shop" {
		return gen.WriteShop(os.Stdout, c.Seed, gen.Cascade)
	}
	bytes, err := humanize.ParseBytes(size)
	if err != nil {
		return fmt.Errorf("--size %q is not a size such as 100MB", size)
	}
	c.Bytes = int64(bytes)
	if system != "" {
		return gen.Repeat(system, into, c.Bytes)
	}
	write := gen.Write
	if c.Scenario == "fleet" {
		write = gen.WriteFleet
	}
	truth, err := write(os.Stdout, c)
	if err != nil {
		return err
	}
	return sonic.ConfigStd.NewEncoder(os.Stderr).Encode(truth)
}
