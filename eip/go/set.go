package extfield

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// Milligas holds the base, item, row and cell terms of the gas formula, in thousandths of a gas.
type Milligas [4]uint64

// gas is the formula for m rows of width w. A sum past 64 bits is more than any call can pay.
func (p *Milligas) gas(w, m uint64) uint64 {
	itemHigh, item := bits.Mul64(p[1], w)
	rowHigh, row := bits.Mul64(p[2], m)
	cellHigh, cell := bits.Mul64(p[3], w*m)
	head, headCarry := bits.Add64(p[0], item, 0)
	rows, rowsCarry := bits.Add64(row, cell, 0)
	sum, carry := bits.Add64(head, rows, 0)
	if itemHigh|rowHigh|cellHigh|headCarry|rowsCarry|carry != 0 || sum > math.MaxUint64-999 {
		return math.MaxUint64
	}
	return (sum + 999) / 1000
}

// Price is one [[price]] table of a set's file. Nil stands for all prime fields, or all flags.
type Price struct {
	Operation string
	Fields    []string
	Flags     []uint32
	Gas       Milligas
}

// Priced returns, by address, the precompiles that serve just what these tables price.
func Priced(prices []Price) (map[uint16]*Contract, error) {
	contracts := map[uint16]*Contract{}
	for i, price := range prices {
		if err := price.addTo(contracts); err != nil {
			return nil, fmt.Errorf("[[price]] number %d: %w", i+1, err)
		}
	}
	return contracts, nil
}

// Prices returns a table for each field and value of flags that the precompile serves.
func (c *Contract) Prices() []Price {
	var prices []Price
	for index, byFlags := range c.prices {
		for flags, gas := range byFlags {
			if gas != nil {
				prices = append(prices, Price{c.op.name, []string{allFields[index].name}, []uint32{uint32(flags)}, *gas})
			}
		}
	}
	return prices
}

func (p Price) addTo(contracts map[uint16]*Contract) error {
	name := strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(p.Operation)), "-", "_")
	name = strings.TrimPrefix(name, "EXTFIELD_")
	served, err := fieldsOf(name, p.Fields)
	if err != nil {
		return err
	}
	for _, f := range served {
		row := addressOf(name, f)
		for _, flags := range p.flagsOf(row.op, f) {
			l, err := row.op.layoutIn(f, 1, flags)
			if err != nil || flags&^row.op.flags != 0 {
				return fmt.Errorf("%s has no flags %d", name, flags)
			}
			if l.rowCount == 0 && p.Gas[2]|p.Gas[3] != 0 {
				return fmt.Errorf("%s has no rows; price it with `base` and `item`", name)
			}
			if contracts[row.address] == nil {
				contracts[row.address] = newContract(row)
			}
			slot := &contracts[row.address].prices[f.index][flags]
			if *slot != nil {
				return fmt.Errorf("%s with flags %d in %s already has a price", name, flags, f.name)
			}
			*slot = &p.Gas
		}
	}
	return nil
}

func (p Price) flagsOf(op *operation, f *field) []uint32 {
	valid := p.Flags
	for flags := uint32(0); p.Flags == nil && flags <= op.flags; flags++ {
		if _, err := op.layoutIn(f, 1, flags); err == nil {
			valid = append(valid, flags)
		}
	}
	return valid
}

// fieldsOf returns the named fields, or all prime ones in which the operation has an address.
func fieldsOf(operation string, names []string) ([]*field, error) {
	var primes, named []*field
	byName := map[string]*field{}
	for _, f := range allFields {
		if addressOf(operation, f) == nil {
			continue
		}
		if byName[f.name] = f; f.basis == notBinary {
			primes = append(primes, f)
		}
	}
	if primes == nil {
		return nil, fmt.Errorf("unknown operation %q", operation)
	}
	if names == nil {
		return primes, nil
	}
	for _, name := range names {
		f := byName[strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")]
		if f == nil {
			return nil, fmt.Errorf("%s has no field %q; names are like koalabear-ext5", operation, name)
		}
		named = append(named, f)
	}
	return named, nil
}

// addressOf returns nil if the operation has no address for this field.
func addressOf(operation string, f *field) *addressRow {
	for i, row := range addressRows {
		if k := row.address >> 8; row.op.name == operation && (k == withHeader || fieldByID(k) == f) {
			return &addressRows[i]
		}
	}
	return nil
}
