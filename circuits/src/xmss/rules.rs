//! What a row hashes, and what it leaves in the next row's registers. The constraints and the
//! trace both come from these rules.

use p3_field::{Algebra, PrimeCharacteristicRing};

use super::layout::*;
use super::scheme::Purpose;
use super::statement::{MESSAGE, SLOT};
use crate::poseidon::F;

/// One row, as values or as expressions.
pub(super) struct Row<'a, E> {
    pub cells: &'a [E],
    pub periodic: &'a [E],
    pub public: &'a [E],
}

/// A cell has `value`, except where `open` is 1. There the prover supplies it.
pub(super) struct Rule<E> {
    pub value: E,
    pub open: E,
}

impl<E: Algebra<F>> Row<'_, E> {
    pub fn at(&self, column: usize) -> E {
        self.cells[column].clone()
    }

    pub fn is(&self, column: In) -> E {
        self.periodic[column as usize].clone()
    }

    pub fn public(&self, index: usize) -> E {
        self.public[index].clone()
    }

    fn number(&self, first: usize, weights: &[u32]) -> E {
        (first..).zip(weights).map(|(bit, &weight)| self.at(bit) * F::from_u32(weight)).sum()
    }

    pub fn digit(&self) -> E {
        self.number(DIGIT, &[1, 2, 4])
    }

    pub fn top(&self) -> E {
        self.number(TOP, &TOP_WEIGHTS)
    }

    /// The next row starts a chain.
    fn starts(&self) -> E {
        self.is(In::Leaf) + self.at(END) - self.is(In::LastChain)
    }

    pub fn takes_digit(&self) -> E {
        self.starts() + self.is(In::Spare) + self.is(In::Rank)
    }

    fn steps(&self) -> E {
        self.is(In::Chains) - self.at(END)
    }

    fn absorbs(&self) -> E {
        self.at(END) * self.at(ODD)
    }

    /// The halves of the parent's index in the path, and elsewhere those of the slot.
    fn next_index(&self) -> [E; 2] {
        let high = self.at(INDEX) - self.at(CARRY);
        let low = self.at(INDEX + 1) + self.at(CARRY) * F::from_u32(1 << 16) - self.at(RIGHT);
        [(high, SLOT), (low, SLOT + 1)]
            .map(|(twice, slot)| choose(self.is(In::Path), twice.halve(), self.public(slot)))
    }

    /// The rule of each input, in order. An open input's value is zero.
    ///
    /// | Row | 0 to 3 | 4 to 7 | 8 to 11 | 12 to 15 |
    /// |---|---|---|---|---|
    /// | Message | message | message | open | open, open, tweak |
    /// | Encoding | sponge | sponge | parameter | |
    /// | Leaf | tweak | parameter | | |
    /// | Step | tweak | value | parameter | |
    /// | Odd end | sponge | sponge | even end | value |
    /// | Path | tweak | parameter | value or open | open or value |
    /// | Key | tag, salt | value, or open | parameter, or open | |
    /// | Roster | sponge | sponge | roster | roster |
    pub fn inputs(&self) -> [Rule<E>; 16] {
        let (message, leaf) = (self.is(In::Message), self.is(In::Leaf));
        let (path, key) = (self.is(In::Path), self.is(In::Key));
        let (steps, absorbs, member) = (self.steps(), self.absorbs(), self.at(MEMBER));
        let (right, left) = (self.at(RIGHT), path.clone() - self.at(RIGHT));
        let absent = key.clone() - self.at(SIGNED);
        let [high, low] = self.next_index();
        let high = high * F::from_u32(1 << 10);

        let tweaked = leaf.clone() + steps.clone() + path.clone();
        let tags = leaf.clone() * Purpose::Leaf.tag()
            + path.clone() * Purpose::Parent.tag()
            + key.clone() * Purpose::Member.tag();
        let place = steps.clone() * (self.at(CHAIN) * F::from_u32(8) + self.at(STEP));
        let tweak = [
            tags + place + self.is(In::Level) + tweaked.clone() * high,
            tweaked * low + key * self.at(SALT),
        ];
        let slot = [
            self.public(SLOT) * F::from_u32(1 << 10) + Purpose::Message.tag(),
            self.public(SLOT + 1),
        ];

        let squeezes = self.is(In::Encoding) + absorbs.clone() + member.clone();
        let keyed = steps + self.at(SIGNED);
        std::array::from_fn(|i| {
            let from = |when: &E, first: usize| when.clone() * self.at(first + i % 4);
            let half = || match i {
                0..8 => {
                    message.clone() * self.public(MESSAGE + i)
                        + squeezes.clone() * self.at(SPONGE + i)
                }
                _ => member.clone() * self.at(ROSTER + i - 8),
            };
            let (value, open) = match i {
                0..2 => (tweak[i].clone(), E::ZERO),
                2..4 => (E::ZERO, E::ZERO),
                4..8 => (
                    from(&(leaf.clone() + path.clone()), PARAMETER) + from(&keyed, VALUE),
                    absent.clone(),
                ),
                8..12 => (
                    from(&(self.is(In::Encoding) + keyed.clone()), PARAMETER)
                        + from(&absorbs, EVEN_END)
                        + from(&left, VALUE),
                    message.clone() + right.clone() + absent.clone(),
                ),
                12..14 => (
                    from(&(absorbs.clone() + right.clone()), VALUE),
                    message.clone() + left.clone(),
                ),
                _ => (
                    from(&(absorbs.clone() + right.clone()), VALUE)
                        + message.clone() * slot[i - 14].clone(),
                    left.clone(),
                ),
            };
            Rule { value: value + half(), open }
        })
    }

    /// Gives `set` each register of the next row with its rule, if this row's hash is `output`.
    pub fn registers(&self, output: &[E; 8], mut set: impl FnMut(usize, Rule<E>)) {
        let mut fix = |column: usize, value: E, open: E| set(column, Rule { value, open });
        let (end, chains) = (self.at(END), self.is(In::Chains));
        let (word_end, member) = (self.at(WORD_END), self.at(MEMBER));

        let waits = chains.clone() - self.absorbs();
        for (i, output) in output.iter().enumerate() {
            fix(SPONGE + i, choose(waits.clone(), self.at(SPONGE + i), output.clone()), E::ZERO);
            fix(ROSTER + i, choose(member.clone(), output.clone(), self.at(ROSTER + i)), E::ZERO);
        }
        for (i, output) in output[..4].iter().enumerate() {
            fix(VALUE + i, output.clone(), self.starts());
            fix(
                EVEN_END + i,
                choose(self.at(ODD), self.at(EVEN_END + i), self.at(VALUE + i)),
                E::ZERO,
            );
            fix(PARAMETER + i, self.at(PARAMETER + i), self.is(In::LastRow));
        }

        let rank = self.at(SPONGE) - self.top() * F::from_u32(1 << 24);
        let rise = rank.clone() - self.at(FLOOR);
        let shortened = (self.at(WORDS) - self.digit()).div_2exp_u64(3);
        for (i, output) in output[..6].iter().enumerate() {
            let change = |when: E, to: E| when * (to - self.at(WORDS + i));
            let behind = if i < 5 { self.at(WORDS + i + 1) } else { E::ZERO };
            let own = match i {
                0 => {
                    change(member.clone(), rank.clone())
                        + change(self.takes_digit() - word_end.clone(), shortened.clone())
                }
                1 => change(member.clone(), rise.clone()),
                _ => E::ZERO,
            };
            let changes = own
                + change(self.is(In::Encoding), output.clone())
                + change(word_end.clone(), behind);
            fix(WORDS + i, self.at(WORDS + i) + changes, E::ZERO);
        }

        let [high, low] = self.next_index();
        for (column, value) in [
            (TAKEN, self.at(TAKEN) + self.takes_digit() - word_end * F::from_u32(8)),
            (CHAIN, chains.clone() * (self.at(CHAIN) + end.clone())),
            (STEP, self.steps() * (self.at(STEP) + F::ONE) + self.starts() * self.digit()),
            (ODD, chains * (self.at(ODD) + end - self.absorbs().double())),
            (INDEX, high),
            (INDEX + 1, low),
            (FLOOR, self.at(FLOOR) + member * (rise + F::ONE)),
            (COUNT, self.at(COUNT) + self.at(SIGNED)),
            (SALT, self.at(SALT)),
        ] {
            fix(column, value, E::ZERO);
        }
    }
}

/// `yes` where `flag` is 1, and `no` where it is 0.
fn choose<E: Algebra<F>>(flag: E, yes: E, no: E) -> E {
    flag * (yes - no.clone()) + no
}
