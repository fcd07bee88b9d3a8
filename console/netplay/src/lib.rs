//! Playing together over a network.
