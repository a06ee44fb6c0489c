"""Hook blocks: their exports, labels and the regression corpus."""
