TASKS = {
    "split-blocks": "splitters.SplitBlocks",
    "split-streams": "splitters.SplitStreams",
    "split-tokens": "splitters.SplitTokens",
    "chunk-tokens": "chunker.ChunkTokens",
    "flag-tokens": "transformers.FlagTokens",
    "normalise-form": "transformers.NormaliseForm",
    "look-up-form": "transformers.LookUpForm",
    "test-form": "conditions.TestForm",
    "has-flag": "conditions.HasFlag",
    "route-by-level": "conditions.RouteByLevel",
}
