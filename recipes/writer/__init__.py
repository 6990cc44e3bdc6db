"""The training data of the writer: pictures drawn with known truth, and their captions."""
