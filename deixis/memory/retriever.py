"""A store of posts as a LangChain retriever."""

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import InstanceOf, PositiveInt

from deixis.memory.store import EVERYTHING, Filter, Store


class PostRetriever(BaseRetriever):
    """One document for each group of like posts, with the post's fields as its metadata."""

    store: InstanceOf[Store]
    where: InstanceOf[Filter] = EVERYTHING
    k: PositiveInt = 4

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        documents = []
        for hit in self.store.search(query, where=self.where, limit=k or self.k):
            fields = hit.summary()
            documents.append(Document(fields.pop("text"), id=hit.post.id, metadata=fields))
        return documents
