// One round of a sumcheck on the product of two tables, in one workgroup: fold by the last
// challenge, sum the round polynomial, absorb it, and draw the next challenge.

struct Parameters {
    // Half the length of a table in this round.
    half: u32,
    // Whether the tables are still twice as long, and await `challenge`.
    fold: u32,
    // The words of `transcript` that precede the message: the state and whatever is pending.
    absorbed: u32,
    // This round's place in `sent`.
    slot: u32,
}

struct Round {
    at_zero: Element,
    at_infinity: Element,
    challenge: Element,
}

struct Transcript {
    challenge: Element,
    words: array<u32>,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> first: array<Element>;
@group(0) @binding(1) var<storage, read_write> second: array<Element>;
@group(0) @binding(2) var<storage, read_write> transcript: Transcript;
@group(0) @binding(3) var<storage, read_write> sent: array<Round>;

var<workgroup> sums: array<array<Element, 2>, THREADS>;
var<private> message_words: u32;

fn word(at: u32) -> u32 {
    if at < message_words {
        return transcript.words[at];
    }
    return 0;
}

fn interpolate(zero: Element, one: Element) -> Element {
    return element_add(zero, element_mul(transcript.challenge, element_sub(one, zero)));
}

// Hashes the state with what follows it, then alone for as long as rejections use up its lanes.
fn draw() -> Element {
    var challenge: Element;
    var drawn = 0u;
    while drawn < DEGREE {
        let state = hash(4 * message_words);
        message_words = 8;
        for (var lane = 0u; lane < 8; lane++) {
            transcript.words[lane] = state[lane];
            let candidate = swap_bytes(state[lane]) & 0x7fffffff;
            if drawn < DEGREE && candidate < P {
                challenge[drawn] = candidate;
                drawn++;
            }
        }
    }
    return challenge;
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    var at_zero: Element;
    var at_infinity: Element;
    // A thread folds only the entries that it goes on to read, so this needs no barrier.
    for (var low = thread.local; low < p.half; low += THREADS) {
        let high = low + p.half;
        for (var at = low; p.fold != 0 && at <= high; at += p.half) {
            first[at] = interpolate(first[at], first[at + 2 * p.half]);
            second[at] = interpolate(second[at], second[at + 2 * p.half]);
        }
        let slopes = element_mul(element_sub(first[high], first[low]), element_sub(second[high], second[low]));
        at_zero = element_add(at_zero, element_mul(first[low], second[low]));
        at_infinity = element_add(at_infinity, slopes);
    }
    for (var others = THREADS / 2; others > 0; others /= 2) {
        sums[thread.local] = array(at_zero, at_infinity);
        workgroupBarrier();
        if thread.local < others {
            at_zero = element_add(at_zero, sums[thread.local + others][0]);
            at_infinity = element_add(at_infinity, sums[thread.local + others][1]);
        }
        workgroupBarrier();
    }
    // Every thread has read the old challenge before the first replaces it.
    storageBarrier();
    if thread.local == 0 {
        for (var i = 0u; i < DEGREE; i++) {
            transcript.words[p.absorbed + i] = swap_bytes(at_zero[i]);
            transcript.words[p.absorbed + DEGREE + i] = swap_bytes(at_infinity[i]);
        }
        message_words = p.absorbed + 2 * DEGREE;
        let challenge = draw();
        transcript.challenge = challenge;
        sent[p.slot] = Round(at_zero, at_infinity, challenge);
    }
}
