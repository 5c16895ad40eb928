"""A simulated trio and a replicate of the child, aligned by bwa and called together, as Markdown.

    python benchmarks/trio.py SEQUENCE.fa.gz WORK

The family has the repeats, traps and noise of the forests' training genomes, at 30x. Give sequence that they were not
trained on.
"""

import argparse
from pathlib import Path

import numpy as np
from measure import measure, print_heading, print_row

from cnvlet.models.genomes import BAM, FASTA, Source, align
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import PASS
from cnvlet.shared.genome.overlaps import likeness
from cnvlet.shared.simulate.family import simulate_trio
from cnvlet.shared.simulate.hard_genome import hard_genome
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

LENGTH, FOREIGN, NOISE, DE_NOVO = 6_000_000, 400_000, 0.05, 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fasta")
    parser.add_argument("work", type=Path)
    options, random = parser.parse_args(), np.random.default_rng(1000)
    own, other = np.split(Source.read(options.fasta).bases, [LENGTH])
    genome = hard_genome({"chr1": own}, other, FOREIGN, frozenset(), NOISE, random)
    people = simulate_trio(genome.individual, DE_NOVO, random)
    for seed, (name, person) in enumerate((people | {"replicate": people["child"]}).items()):
        (folder := options.work / name).mkdir(parents=True, exist_ok=True)
        if not (folder / BAM).exists():
            write_fasta(genome.reference, folder / FASTA)
            align(person, Library(depth=32, duplicate_rate=0, chimera_rate=0.005, poor_end_rate=0.02), seed, folder, 2)
    (options.work / "trio.ped").write_text("family child father mother 0\n")
    measure(
        f"cnvlet germline -r child/{FASTA} -o out --ped trio.ped --replicates child,replicate */{BAM}", options.work
    )

    inherited = {call.start for name in ("father", "mother") for call in people[name].truth()}
    planted = [call for call in people["child"].truth() if call.start not in inherited and call.size >= 50]
    calls = [call for call in read_calls(str(options.work / "out" / "calls.bed")).calls if call.filter == PASS]
    new = [call for call in calls if call.sample == "child" and call.extra["inheritance"] == "de_novo"]
    found = [call for call in new if any(likeness(call, truth) for truth in planted)]
    rows = [line.split("\t") for line in (options.work / "out" / "families.tsv").read_text().splitlines()[1:]]
    checks = {row[0]: (int(row[3]), int(row[4])) for row in rows if row[1] == "child"}
    real = sum(
        call.sample == "child"
        and call.extra["inheritance"] in ("de_novo", "unknown")
        and any(likeness(call, t) for t in planted)
        for call in calls
    )
    print_heading("Measure", "Sites", "Of")
    print_row("Planted de novo CNVs called de novo", len(found), len(planted))
    print_row("Other calls marked de novo", len(new) - len(found), checks["de_novo"][1])
    print_row(
        "Mendelian inconsistencies, the planted ones aside", *(n - real for n in checks["mendelian_inconsistent"])
    )
    print_row("The child's CNVs found in the replicate", *checks["concordant"])
    print_row("With the same copy number", *checks["same_copy_number"])


if __name__ == "__main__":
    main()
