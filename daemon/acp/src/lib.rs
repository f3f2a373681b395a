//! The conversation over the Agent Client Protocol.
