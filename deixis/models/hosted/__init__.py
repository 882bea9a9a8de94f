"""Models behind a LangChain chat model: OpenAI, Anthropic, Gemini and any other."""
