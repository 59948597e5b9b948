//! Reading through a sheet, a few posts at a time. Only those posts are answered.

use rayon::prelude::*;
use trawline_posts::{Cleaned, Sheet, StoredPost, clean};
use trawline_search::{Keyword, Post};

use super::Sheets;
use crate::{Error, OnMiss, RecommendRequest, Recommendations};

/// The posts of a page.
const PAGE: usize = 20;
/// The most posts that are judged to fill one page with answered or unanswered ones.
const MAX_JUDGED: usize = 200;

/// Which posts of a sheet are wanted: by default, all.
#[derive(Clone, Debug, Default)]
pub struct PostFilter {
    /// Only those of this type.
    pub kind: Option<String>,
    /// Only those that the sites answer, or only those that they do not.
    pub answered: Option<bool>,
    /// Only those at these places, which are in order.
    pub among: Option<Vec<usize>>,
}

/// Where a page of posts lies. Places count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// At this place and after it.
    From(usize),
    /// Before this place.
    Before(usize),
}

/// Some posts of a sheet, in its order.
#[derive(Clone, Debug, Default)]
pub struct PostPage {
    /// The posts. There may be few or none, though others follow, where few are answered as wanted.
    pub posts: Vec<ShownPost>,
    /// Which of the posts that pass the filter, answered or not, were looked at.
    pub span: std::ops::Range<usize>,
    /// The number of such posts.
    pub total: usize,
    /// The page before, if there is one.
    pub previous: Option<Cursor>,
    /// The page after.
    pub next: Option<Cursor>,
    /// Whether the posts lack their keywords, since the sites' glossary is not yet gathered.
    pub lacks_keywords: bool,
}

/// A post of a sheet.
#[derive(Clone, Debug)]
pub struct ShownPost {
    /// Its place in the sheet.
    pub place: usize,
    /// Its id exactly as typed, else its number.
    pub id: String,
    /// Its type.
    pub kind: String,
    /// What it says, without HTML.
    pub post: Post,
    /// Its question, and what is set aside.
    pub cleaned: Cleaned,
    /// The terms of the sites that it mentions.
    pub keywords: Vec<Keyword>,
    /// What the sites say to it, unless it is empty or no site is stored.
    pub recommended: Option<Recommendations>,
}

impl Sheets<'_> {
    /// A page of a sheet's posts, with their keywords and recommendations.
    pub fn browse(
        &self,
        sheet: &Sheet,
        filter: &PostFilter,
        cursor: Cursor,
        request: &RecommendRequest,
        on_miss: OnMiss,
    ) -> Result<PostPage, Error> {
        let places = self.places(sheet, filter)?;
        let (Cursor::From(place) | Cursor::Before(place)) = cursor;
        let (start, is_forward) =
            (places.partition_point(|&at| at < place), cursor == Cursor::From(place));
        let ahead: Vec<usize> = if is_forward {
            places[start..].iter().copied().take(MAX_JUDGED).collect()
        } else {
            places[..start].iter().copied().rev().take(MAX_JUDGED).collect()
        };
        let (mut posts, seen) = self.gather(sheet, &ahead, filter.answered, request)?;
        posts.sort_by_key(|post| post.place);

        let glossary = match self.engine.glossary_within(&self.for_sheet(request), on_miss) {
            Err(Error::NothingStored(_)) => Some(std::sync::Arc::default()),
            glossary => glossary?,
        };
        if let Some(glossary) = &glossary {
            for shown in &mut posts {
                shown.keywords = glossary.keywords(&shown.cleaned.masked);
            }
        }
        let span = if is_forward { start..start + seen } else { start - seen..start };
        Ok(PostPage {
            posts,
            previous: span.start.checked_sub(1).map(|last| Cursor::Before(places[last] + 1)),
            next: places.get(span.end).copied().map(Cursor::From),
            span,
            total: places.len(),
            lacks_keywords: glossary.is_none(),
        })
    }

    /// The places of the posts that pass the filter, answered or not.
    fn places(&self, sheet: &Sheet, filter: &PostFilter) -> Result<Vec<usize>, Error> {
        let mut places = filter.among.clone().unwrap_or_else(|| (0..sheet.posts).collect());
        places.retain(|&at| at < sheet.posts);
        if let Some(kind) = &filter.kind {
            self.library()?.retain_type(sheet, kind, &mut places)?;
        }
        Ok(places)
    }

    /// The first page of the posts at `places` that are answered as wanted, and how many it took.
    fn gather(
        &self,
        sheet: &Sheet,
        places: &[usize],
        answered: Option<bool>,
        request: &RecommendRequest,
    ) -> Result<(Vec<ShownPost>, usize), Error> {
        let batch_recommender = match self.engine.batch_recommender(request) {
            Err(Error::NothingStored(_)) => None,
            batch_recommender => Some(batch_recommender?),
        };
        let recommend = |shown: &mut ShownPost| {
            if let Some(batch_recommender) =
                batch_recommender.as_ref().filter(|_| !shown.post.is_empty())
            {
                shown.recommended =
                    Some(batch_recommender.recommend(&shown.cleaned.question, request.limit)?);
            }
            Ok::<_, Error>(())
        };
        let boilerplate = self.library()?.boilerplate(sheet)?;
        let (mut posts, mut seen) = (Vec::new(), 0);
        for places in places.chunks(PAGE) {
            let show = |(&place, StoredPost { id, kind, post })| ShownPost {
                place,
                cleaned: clean(&post, &boilerplate),
                id,
                kind,
                post,
                keywords: Vec::new(),
                recommended: None,
            };
            let stored = self.library()?.posts_at(sheet, places)?;
            let mut batch: Vec<_> = places.iter().zip(stored).map(show).collect();
            batch.par_iter_mut().try_for_each(recommend)?;
            for shown in batch {
                seen += 1;
                let is_confident =
                    shown.recommended.as_ref().map(|recommended| recommended.confident);
                posts.extend((answered.is_none() || is_confident == answered).then_some(shown));
                if posts.len() == PAGE {
                    return Ok((posts, seen));
                }
            }
        }
        Ok((posts, seen))
    }
}
