"""The names of the features. docs/judging.md says what each one means."""

SNP_FEATURES = ("Common_SNP", "Het_SNP", "Het_Prob")
PAPER_FEATURES = (
    "Left.Repeat", "Right.Repeat", "Repeat.Pct", "Mean.depth", "Left.LL.RR", "Left.RL", "Right.LL.RR", "Right.RL",
    "DI", "IN", "Left.SCR", "Right.SCR", "Left.Right.SCR", "Left.SCR.cluster", "Right.SCR.cluster", "Microhomo",
    "GC", "Length", *SNP_FEATURES,
)  # fmt: skip
# None of these depends on a table of repeats or SNPs, on soft-masking, or on who proposed the call.
ADDED_FEATURES = (
    "Span", "Odds", "Sure.Odds", "Depth.Odds", "Depth.Z", "Depth.Misfit", "Depth.Change", "Depth.Ratio", "Flank.Ratio",
    "Quarter.Change", "End.Z", "Step.Z", "Flank.Least", "Flank.Most", "Copy.Reads", "Copy.Crossings", "Noise",
    "Mappability", "Flank.Mappability", "Junction.Odds", "Support", "Support.Share", "Split.Share", "Insert.Share",
    "Precise", "Homology", "Inserted", "Stack.Least", "Stack.Most", "Stack.Counter", "Stack.Inside",
    "Link.MAPQ", "Link.Rival", "Link.Inverted", "Tandem.Least", "Tandem.Most",
)  # fmt: skip
FEATURES = (*PAPER_FEATURES, *ADDED_FEATURES)
