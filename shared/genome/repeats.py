"""Finding the reads that would map to a second place, with few mismatches, from the reference alone.

Two copies of a read with m mismatches agree over at least 1/(m+1) of it, so they share a minimizer. Minimizers are
sorted a share at a time, which bounds memory, and the places that share one are compared base by base.
"""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cnvlet.shared.arrays import Array
from cnvlet.shared.genome.packed import SPACER, WORD, PackedGenome, word_at
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.parallel import map_contigs

SHORTEST_SEED, LONGEST_SEED = 17, 25
SEEDS_PER_PASS = 50_000_000
BLOCK = 1 << 13
# Up to this many places with one seed are all compared; more, only with those most like them.
LARGEST_GROUP = 24
NEIGHBOURS = 2
SAMPLED_PER_WINDOW = 30  # About this many seeds report their matches, from which the paralogs are found.
_ALTERNATE_BITS = np.uint64(0x5555555555555555)


@dataclass(frozen=True)
class Repeats:
    is_repeated: Array  # A bit for each position at which a read may start.
    links: Array  # Rows of (position, position of its match on either strand), for a sample of the seeds.
    seeds_sampled: Array  # How many seeds were so sampled in each window.


def find_repeats(genome: PackedGenome, read_length: int, mismatches: int, window: int, threads: int) -> Repeats:
    shared = read_length // (mismatches + 1)
    seed = min(max((shared - 8) | 1, SHORTEST_SEED), LONGEST_SEED)  # Odd, so that none is its own reverse complement.
    reach = max(shared - seed + 1, 1)
    passes = max(int(genome.length * 2 / (reach + 1) / SEEDS_PER_PASS) + 1, min(threads, 4))
    one_seed_in = max(2 * window // (reach + 1) // SAMPLED_PER_WINDOW, 1)
    position_bits = (2 * genome.length).bit_length()

    def one_pass(number: int) -> Repeats:
        found = Repeats(
            np.zeros(genome.length // 64 + 1, np.uint64), np.empty(0), np.zeros(genome.length // window + 1, np.int32)
        )
        seeds = _seeds(genome.words, genome.length, seed, reach, number, passes, position_bits)
        seeds.sort()
        links = _compare(
            genome.words, genome.length, seeds, position_bits, seed, read_length, mismatches, window, one_seed_in,
            found.is_repeated, found.seeds_sampled,
        )  # fmt: skip
        return Repeats(found.is_repeated, links, found.seeds_sampled)

    parts = map_contigs(one_pass, range(passes), threads)
    total = next(parts)
    links = [total.links]
    for part in parts:
        np.bitwise_or(total.is_repeated, part.is_repeated, out=total.is_repeated)
        np.add(total.seeds_sampled, part.seeds_sampled, out=total.seeds_sampled)
        links.append(part.links)
    return Repeats(total.is_repeated, np.concatenate(links), total.seeds_sampled)


@kernel
def _seeds(words: Array, length: int, seed: int, reach: int, wanted: int, passes: int, position_bits: int) -> Array:
    """This pass's minimizers: a hash above a position, on the strand on which the seed is the smaller."""
    seeds, count = np.empty(int(2.2 * length / (reach + 1) / passes) + BLOCK, np.uint64), 0
    mask, size = (np.uint64(1) << np.uint64(2 * seed)) - np.uint64(1), BLOCK + 2 * reach
    hashes, is_flipped = np.empty(size, np.uint64), np.empty(size, np.bool_)
    ranks, least, most = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint32)
    for begin in range(SPACER // 2, length - SPACER // 2, BLOCK):
        held = min(size, length - SPACER // 2 - begin + 2 * reach)
        first = begin - reach
        forward, backward = word_at(words, first - 1) & mask, word_at(words, 2 * length - first + 1 - seed) & mask
        for place in range(held):
            position = first + place + seed - 1
            code = words[np.uint64(position >> 5)] >> np.uint64(2 * (position & 31)) & np.uint64(3)
            forward = forward >> np.uint64(2) | code << np.uint64(2 * seed - 2)
            backward = (backward << np.uint64(2) | code ^ np.uint64(3)) & mask
            mixed = min(forward, backward) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
            hashes[place], is_flipped[place], ranks[place] = (
                mixed,
                backward < forward,
                mixed >> np.uint64(3) & np.uint64(0xFFFFFFFF),
            )
        # A seed is taken if it is the least of any window, ties and all, so that both strands agree.
        windows = held - reach + 1
        least[:windows], most[:held] = ranks[:windows], 0
        for shift in range(1, reach):
            _lower(least[:windows], ranks[shift : shift + windows])
        for shift in range(reach):
            _raise(most[shift : shift + windows], least[:windows])
        for place in range(reach, held - reach):
            if (
                ranks[place] == most[place]
                and ((hashes[place] >> np.uint64(48)) * np.uint64(passes)) >> np.uint64(16) == wanted
            ):
                if count == len(seeds):
                    seeds = np.concatenate((seeds, np.empty(count // 4, np.uint64)))
                position = 2 * length - first - place - seed if is_flipped[place] else first + place
                seeds[count] = hashes[place] >> np.uint64(position_bits) << np.uint64(position_bits) | np.uint64(
                    position
                )
                count += 1
    return seeds[:count]


@helper
def _lower(values: Array, others: Array) -> None:
    for place in range(len(values)):
        values[place] = min(values[place], others[place])


@helper
def _raise(values: Array, others: Array) -> None:
    for place in range(len(values)):
        values[place] = max(values[place], others[place])


@helper
def _mismatches_from(words: Array, one: int, other: int, most: int, found: Array) -> None:
    """The distances to the first few mismatches, none further than `most`."""
    count = 0
    for done in range(0, most, WORD):
        differing = word_at(words, one + done) ^ word_at(words, other + done)
        differing = (differing | differing >> np.uint64(1)) & _ALTERNATE_BITS
        while differing:
            found[count] = min(done + np.int64(trailing_zeros(differing)) // 2, most)
            count, differing = count + 1, differing & differing - np.uint64(1)
            if count == len(found):
                return
    for rest in range(count, len(found)):
        found[rest] = most


@helper
def _mark(bits: Array, length: int, first: int, stop: int, read: int) -> None:
    """Reads that start in [first, stop) of either strand."""
    if first >= length:
        first, stop = 2 * length - stop + 1 - read, 2 * length - first + 1 - read
    while first < stop:
        span = min(stop - first, 64 - (first & 63))
        bits[first >> 6] |= ~np.uint64(0) >> np.uint64(64 - span) << np.uint64(first & 63)
        first += span


@kernel
def _compare(
    words: Array,
    length: int,
    seeds: Array,
    position_bits: int,
    seed: int,
    read: int,
    mismatches: int,
    window: int,
    one_seed_in: int,
    is_repeated: Array,
    seeds_sampled: Array,
) -> Array:
    links = [0 for _ in range(0)]
    before, after = np.empty(mismatches + 1, np.int64), np.empty(mismatches + 1, np.int64)
    shift, signed = np.uint64(position_bits), seeds.view(np.int64)

    def match(one: int, other: int) -> bool:
        """Mark the reads over the seed that match, and say whether the one centred on it does."""
        _mismatches_from(words, one, other, read, after)
        if after[0] < seed:  # Only their hashes are equal.
            return False
        _mismatches_from(words, 2 * length - one, 2 * length - other, read - seed, before)
        is_centred = False
        for spent in range(mismatches + 1):
            first, stop = -before[spent], after[mismatches - spent] - read + 1
            if first < stop:
                _mark(is_repeated, length, one + first, one + stop, read)
                _mark(is_repeated, length, other + first, other + stop, read)
                is_centred |= first <= (seed - read) // 2 < stop
        return is_centred

    first = 0
    while first < len(seeds):
        stop = first + 1
        while stop < len(seeds) and seeds[stop] >> shift == seeds[first] >> shift:
            stop += 1
        is_sampled = (seeds[first] >> shift) % np.uint64(one_seed_in) == 0
        for place in range(first, stop):
            seeds[place] &= (np.uint64(1) << shift) - np.uint64(1)
            position = signed[place]
            seeds_sampled[min(position, 2 * length - 1 - position) // window] += is_sampled
        if stop - first > LARGEST_GROUP:
            positions = signed[first:stop]
            for is_after in (True, False):
                # Sorted by the bases beside the seed, the likest places lie together.
                context = np.empty(len(positions), np.uint64)
                for place, position in enumerate(positions):
                    context[place] = _first_base_highest(
                        word_at(words, position + seed if is_after else 2 * length - position)
                    )
                ordered = positions[np.argsort(context)]
                for place in range(1, len(ordered)):
                    for earlier in range(max(place - NEIGHBOURS, 0), place):
                        match(ordered[earlier], ordered[place])
        else:
            for place in range(first + 1, stop):
                for earlier in range(first, place):
                    one, other = signed[earlier], signed[place]
                    if match(one, other) and is_sampled:
                        for own, partner in (
                            (one + seed // 2, other + seed // 2),
                            (other + seed // 2, one + seed // 2),
                        ):
                            links.append(own if own < length else 2 * length - 1 - own)
                            links.append(partner if own < length else 2 * length - 1 - partner)
        first = stop
    return np.array(links, np.int64).reshape(-1, 2)


@helper
def _first_base_highest(word: np.uint64) -> np.uint64:
    turned = np.uint64(0)
    for _ in range(8):
        turned, word = turned << np.uint64(8) | word & np.uint64(255), word >> np.uint64(8)
    return turned
