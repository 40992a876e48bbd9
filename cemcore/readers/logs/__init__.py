"""From log files, frames and arrays to channels with roles."""
