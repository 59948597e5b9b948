//! The coordinates in which a page is shown.

use hayro_font::kurbo::Affine;
use hayro_syntax::page::Page;

/// From a page's own coordinates to points from its top left corner, as it is shown.
pub(super) fn upright(page: &Page<'_>) -> Affine {
    Affine::new(page.initial_transform(true).as_coeffs())
}
