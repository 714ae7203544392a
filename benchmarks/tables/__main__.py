from benchmarks.tables import rewrite_docs

rewrite_docs()
