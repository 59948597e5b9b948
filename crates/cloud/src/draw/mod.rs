//! The picture formats. Both draw the same outlines under the same transforms.

mod png;
mod svg;
