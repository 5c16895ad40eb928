"""What bam-counts must find, worked out read by read with pysam; and reads of every shape to try it on."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pysam
from support import make_reference, write_reads

from cnvlet.shared.reads.starts import is_sampled
from cnvlet.shared.simulate.sequence import write_fasta

BIN = 100
CONTIGS = {"one": 6000, "empty": 700, "HLA-A*01:01": 3000, "last": 1234}
GROUPS = {"a": "first", "b": "second", "c": "first"}
EVERY_TAG = (
    "XA:A:R XC:i:-5 XD:i:200 XE:i:-300 XF:i:40000 XG:i:-70000 XI:i:3000000000 XJ:f:1.5 XK:Z:RGZb XL:Z: XM:H:1AE3"
)
EVERY_TAG = [*EVERY_TAG.split(), *(f"Y{kind}:B:{kind},1,2,3" for kind in "cCsSiIf"), "YZ:B:C"]
CIGARS = ["60M"] * 8 + ["20S40M", "45M15S", "25H35M", "5H10S30M10S5H", "20=1X39=", "20M35D40M", "15M32I13M", "30M4D30M"]
CIGARS += ["20M1P2I38M", "3I57M", "10S20M3I17M10S"]
_PART = re.compile(r"([^,]*),(\d+),([+-]),((?:\d+[MIDNSHP=X])*),(\d+),.*", re.ASCII | re.DOTALL)


@dataclass
class Varied:
    """A few hundred reads with their reference, SNVs and targets."""

    folder: Path

    def __post_init__(self):
        random, self.reference = np.random.default_rng(5), make_reference(CONTIGS)
        self.fasta, self.bam = self.folder / "ref.fa", self.folder / "varied.bam"
        write_fasta(self.reference, self.fasta)
        self.snvs = {
            (contig, at): (chr(bases[at]), "A" if bases[at] == ord("C") else "C")
            for contig, bases in self.reference.items()
            for at in range(17, len(bases), 41)
        }
        (self.folder / "snvs.vcf").write_text(
            '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
            "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ts\n"
            + "".join(f"{c}\t{at + 1}\t.\t{a}\t{b}\t.\tPASS\t.\tGT\t0/1\n" for (c, at), (a, b) in self.snvs.items())
        )
        self.targets = [(c, at, at + 90) for c, length in CONTIGS.items() for at in range(0, length - 90, 570)]
        (self.folder / "targets.bed").write_text("".join(f"{c}\t{start}\t{end}\n" for c, start, end in self.targets))
        records = [record for _ in range(200) for record in self._pair(random)]
        records.sort(key=lambda record: (list(CONTIGS).index(record[2]), record[3]))
        records.append(("unplaced", 4, "*", 0, 0, "*", "*", 0, 0, "ACGT", "*"))
        write_reads(self.bam, CONTIGS, records, [f"@RG\tID:{id_}\tSM:s\tLB:{own}" for id_, own in GROUPS.items()])

    def _pair(self, random):
        contig = str(random.choice(["one", "one", "HLA-A*01:01", "last"]))
        name, starts = random.bytes(6).hex(), np.sort(random.integers(1, CONTIGS[contig] + 1, 2))
        is_reverse = [0, 1] if random.random() < 0.6 else random.integers(0, 2, 2)
        shared = 1 | 2 * (random.random() < 0.7) | random.choice([0] * 12 + [256, 512, 1024, 2048])
        group = random.choice(["RG:Z:a", "RG:Z:b", "RG:Z:c", "NM:i:0"])
        for own in (0, 1):
            cigar = "30M50N30M" if random.random() < 0.01 else str(random.choice(CIGARS))
            size = sum(int(size) for size in re.findall(r"(\d+)[MIS=X]", cigar))
            bases = "*" if random.random() < 0.05 else "".join(random.choice(list("ACGT" * 5 + "N=R"), size))
            tags = [*EVERY_TAG * (random.random() < 0.3), group]
            if re.search("[SH]", cigar) and random.random() < 0.8:
                tags.append("SA:Z:" + "".join(self._other_part(random, contig) for _ in range(random.integers(1, 3))))
            flag = shared | 64 << own | 16 * is_reverse[own] | 32 * is_reverse[1 - own]
            insert = (starts[1] - starts[0] + 60) * (1 - 2 * own) * (random.random() < 0.8)
            mapq = random.choice([0, 7, 25, 42, 60, 60, 255])
            yield name, flag, contig, starts[own], mapq, cigar, "=", starts[1 - own], insert, bases, "*", *tags

    def _other_part(self, random, contig):
        cigar, strand = random.choice(["22M38S", "40H20M", "43S10M5D7M"]), random.choice(["+", "-"])
        return f"{random.choice([contig, contig, 'empty'])},{random.integers(1, 600)},{strand},{cigar},37,0;"

    def bin_options(self, out):
        tables = [item for name in ("evidence", "starts", "alleles") for item in (f"--{name}", out / name)]
        return [*tables, "--snvs", self.folder / "snvs.vcf", "--snv-sample", "s", "--sample", "s", "--bin-size", BIN]

    def target_options(self):
        return ["--targets", self.folder / "targets.bed", "--sample", "s"]


def rows_of(path, *names):
    lines = [line.split("\t") for line in Path(path).read_text().split("\n")[:-1] if not line.startswith("##")]
    columns = [lines[0].index(name) for name in names]
    return [
        (row[0], *(int(row[at]) if row[at].lstrip("-").isdigit() else row[at] for at in columns)) for row in lines[1:]
    ]


def found_in_bins(out):
    """From the tables `counts`, `evidence`, `starts` and `alleles` in a folder."""
    counts = rows_of(out / "counts", "start", "count")
    names = ("start", "end", "kind", "sides", "start_mapq", "end_mapq", "gap", "library", "gap_bases")
    return {
        "counts": +Counter({(contig, start): count for contig, start, count in counts}),
        "evidence": Counter(rows_of(out / "evidence", *names)),
        "starts": Counter(rows_of(out / "starts", "start", "reverse", "mapq", "library")),
        "alleles": {row[:2]: list(row[2:]) for row in rows_of(out / "alleles", "start", "ref_count", "alt_count")},
    }


def found_on_targets(path):
    return +Counter({row[:3]: row[3] for row in rows_of(path, "start", "end", "count")})


def aligned_reads(path, fasta=None):
    """Raises what pysam raises for a file that htslib refuses."""
    with pysam.AlignmentFile(str(path), reference_filename=fasta and str(fasta)) as file:
        reads = [read for read in file if not read.is_unmapped and read.cigartuples]
        lengths = dict(zip(file.references, file.lengths, strict=True))
    return [read for read in reads if read.reference_id >= 0 and read.reference_start >= 0], lengths


def counted_reads(path, mask=0xF04):
    return [read for read in aligned_reads(path)[0] if not read.flag & mask]


def length_of(read):
    return sum(size for operation, size in read.cigartuples if operation in (0, 1, 4, 5, 7, 8))


def clips_of(read):
    left = right = aligned = 0
    for operation, size in read.cigartuples:
        if operation in (4, 5):
            left, right = (left, right + size) if aligned else (left + size, right)
        aligned += size * (operation in (0, 1, 7, 8))
    return left, right


def middle_of(read):
    """Walk base by base to the middle one."""
    position, passed, half = read.reference_start - clips_of(read)[0], 0, length_of(read) // 2
    for operation, size in read.cigartuples:
        if operation in (2, 3):
            position += size
        elif operation != 6:
            if passed + size > half:
                return position + half - passed - size * (operation == 1)
            position, passed = position + size * (operation != 1), passed + size
    return position


def expected_on_targets(path, targets, fasta=None):
    reads, lengths = aligned_reads(path, fasta)
    return Counter(
        (contig, start, min(end, lengths[contig]))
        for read in reads
        if not read.flag & 0xF04 and read.mapping_quality >= 20
        for contig, start, end in targets
        if read.reference_name == contig and read.reference_start < end and start < read.reference_end
    )


def expected_in_bins(path, snvs, groups=GROUPS, fasta=None):
    """For files with too few pairs to learn an insert size from, where the aligner's flag says which are stretched."""
    reads, lengths = aligned_reads(path, fasta)
    libraries = list(dict.fromkeys(groups.values()))
    counts, evidence, starts, alleles, mates = Counter(), Counter(), Counter(), {}, defaultdict(list)
    for read in reads:
        is_split_part = read.is_supplementary or (read.is_secondary and _text_tag(read, "SA") is not None)
        if read.flag & 0x600 or (read.flag & 0x900 and not is_split_part):
            continue
        contig, length = read.reference_name, lengths[read.reference_name]
        library = 1
        if len(libraries) > 1:
            library += [*libraries, None].index(groups.get(_text_tag(read, "RG")))
        view = _View(read, length, min(read.mapping_quality, 60), library)
        if view.mapq:
            evidence.update([*view.clips_and_splits(), *view.indels()])
        if read.flag & 0x900:
            continue
        counts[contig, min(max(middle_of(read), 0), length - 1) // BIN * BIN] += 1
        left, right = clips_of(read)
        first_base = view.end - 1 + right if read.is_reverse else read.reference_start - left
        if 0 <= first_base < length and is_sampled(np.array([first_base]))[0]:
            starts[contig, first_base, int(read.is_reverse), view.mapq, library] += 1
        if view.mapq >= 20:
            for at, base in _aligned_bases(read):
                if (letters := snvs.get((contig, at))) and base in (*letters, "="):
                    alleles.setdefault((contig, at), [0, 0])[base == letters[1]] += 1
        if view.pair_kind():
            mates[contig, read.query_name].append(view)
    for views in mates.values():
        evidence.update(_pair_rows(views))
    return {"counts": counts, "evidence": evidence, "starts": starts, "alleles": alleles}


def _text_tag(read, name):
    value, kind = read.get_tag(name, True) if read.has_tag(name) else (None, None)
    return value if kind == "Z" else None


def _aligned_bases(read):
    bases, at, used = read.query_sequence or "", read.reference_start, 0
    for operation, size in read.cigartuples:
        if operation in (0, 7, 8):
            yield from enumerate(bases[used : used + size], at)
        at, used = at + size * (operation in (0, 2, 3, 7, 8)), used + size * (operation in (0, 1, 4, 7, 8))


def _pair_rows(views):
    ends = [view.pair_ends() for view in views]
    if len(views) == 2 and max(abs(ends[0][own][0] - ends[1][1 - own][0]) for own in (0, 1)) <= 2000:
        views, ends = views[:1], [(ends[0][0], (ends[1][0][0], ends[0][1][1], ends[1][0][2]))]
    return [view.row(view.pair_kind(), *own) for view, own in zip(views, ends, strict=True) if own[0][2] or own[1][2]]


@dataclass
class _View:
    """The evidence in one read. An end is a position, a side and a MAPQ."""

    read: pysam.AlignedSegment
    contig_length: int
    mapq: int
    library: int

    def __post_init__(self):
        read = self.read
        self.start, self.end = read.reference_start, min(read.reference_end, self.contig_length)
        self.length, self.bases = length_of(read), re.sub("[^ACGT]", "N", read.query_sequence or "")
        self.has_mate = read.is_paired and not read.mate_is_unmapped and read.next_reference_id == read.reference_id
        self.has_mate &= 0 <= read.next_reference_start < self.contig_length
        self.to_mate = read.next_reference_start - self.start

    def row(self, kind, own, other, gap=0, bases=""):
        ends = [(min(at, self.contig_length), side, mapq) for at, side, mapq in (own, other)]
        first, second = ends if (ends[0][0], ends[0][1] == "-") <= (ends[1][0], False) else ends[::-1]
        sides = own[1] if kind == "clip" else first[1] + second[1]
        place = self.read.reference_name, first[0], second[0]
        return *place, kind, sides, first[2], second[2], gap, self.library, bases or "."

    def pair_kind(self):
        read = self.read
        if not self.has_mate:
            return None
        if read.is_reverse == read.mate_is_reverse:
            return "same_strand"
        inward = -self.to_mate if read.is_reverse else self.to_mate
        return "everted" if inward <= -20 else "stretched" if inward > 0 and not read.is_proper_pair else None

    def pair_ends(self):
        mate = self.read.next_reference_start
        own = (self.start, "-") if self.read.is_reverse else (self.end, "+")
        other = (mate, "-") if self.read.mate_is_reverse else (min(mate + self.length, self.contig_length), "+")
        return (*own, self.mapq), (*other, self.mapq)

    def clips_and_splits(self):
        read, (left, right) = self.read, clips_of(self.read)
        fragment = abs(read.template_length) or abs(self.to_mate) + self.length
        reads_through = self.has_mate and abs(self.to_mate) <= 2 and fragment <= self.end - self.start + 2
        bases = self.bases if len(self.bases) == self.length else ""
        for is_left, size, own, clipped in (
            (True, left, (self.start, "-", self.mapq), bases[:left][-32:]),
            (False, right, (self.end, "+", self.mapq), bases[self.length - right :][:32]),
        ):
            if size >= 8 and not (reads_through and is_left == read.is_reverse):
                yield self.row("clip", own, own, size, clipped)
                parts = [] if read.flag & 0x900 else list(self._continuations(is_left, left, self.length - right))
                gap, contig, other = min(parts, key=lambda part: part[0], default=(0, None, None))
                if contig == read.reference_name:
                    yield self.row("split", own, other, gap)

    def _continuations(self, is_left, own_first, own_stop):
        for text in (_text_tag(self.read, "SA") or "").split(";"):
            if not (part := _PART.fullmatch(text)):
                continue
            contig, start, is_flipped = part[1], int(part[2]) - 1, (part[3] == "-") != self.read.is_reverse
            other = pysam.AlignedSegment()
            other.cigartuples = [
                ("MIDNSHP=X".index(letter), min(int(size), 2**28 - 1))
                for size, letter in re.findall(r"(\d+)(.)", part[4])
            ] or [(0, 0)]
            span = sum(size for operation, size in other.cigartuples if operation in (0, 2, 3, 7, 8))
            is_outside = start < 0 or (contig == self.read.reference_name and start >= self.contig_length)
            if is_outside or not span or length_of(other) != self.length:
                continue
            before, after = clips_of(other)[:: -1 if is_flipped else 1]
            if before < own_first if is_left else self.length - after > own_stop:
                end = (start, "-") if is_left == is_flipped else (start + span, "+")
                gap = own_first - (self.length - after) if is_left else before - own_stop
                yield gap, contig, (*end, min(int(part[5]), 60))

    def indels(self):
        at, used = self.start, 0
        for operation, size in self.read.cigartuples:
            if operation == 1 and size >= 30:
                bases = self.bases[used : used + size][:32]
                yield self.row("insertion", (at, "+", self.mapq), (at, "-", self.mapq), size, bases)
            if operation == 2 and size >= 30:
                yield self.row("deletion", (at, "+", self.mapq), (at + size, "-", self.mapq))
            at, used = at + size * (operation in (0, 2, 3, 7, 8)), used + size * (operation in (0, 1, 4, 7, 8))
