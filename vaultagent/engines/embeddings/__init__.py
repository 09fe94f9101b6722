"""The embedder, the reranker and the vector store."""
