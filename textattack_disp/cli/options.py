"""Options that several commands share."""

from typing import Annotated

from typer import Option

DATA_HELP = "Labelled CSV, TSV, JSON Lines or Parquet, gzip too; or a hub data set, with --split."

Split = Annotated[str | None, Option(help="The split of a hub data set.")]
TextColumn = Annotated[list[str] | None, Option(help="The column that holds the text; twice for a pair.")]
LabelColumn = Annotated[str | None, Option(help="The column that holds the label.")]
