//! Lists of neighbours, packed end to end (compressed sparse rows).

/// One row of neighbours for each page.
#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    /// Row `page` is `neighbours[bounds[page]..bounds[page + 1]]`.
    bounds: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    /// Groups `(page, neighbour)` pairs by page with a counting sort, which reads them twice.
    pub(crate) fn group(pages: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut bounds = vec![0; pages + 1];
        pairs.clone().for_each(|(page, _)| bounds[page as usize + 1] += 1);

        // Each row's start is kept one place late, so that filling the row moves it to the row's
        // end, which is what that place must finally hold.
        let mut total = 0;
        for bound in &mut bounds {
            total += std::mem::replace(bound, total);
        }
        let mut neighbours = vec![0; total];
        pairs.for_each(|(page, neighbour)| {
            let next = &mut bounds[page as usize + 1];
            neighbours[*next] = neighbour;
            *next += 1;
        });
        Self { bounds, neighbours }
    }

    /// Sorts each row and closes the gaps that its repeats leave.
    pub(crate) fn sort_and_deduplicate(&mut self) {
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.bounds[1..] {
            self.neighbours[start..*end].sort_unstable();
            let mut previous = None;
            for position in start..*end {
                let neighbour = self.neighbours[position];
                if previous.replace(neighbour) != Some(neighbour) {
                    self.neighbours[kept] = neighbour;
                    kept += 1;
                }
            }
            start = std::mem::replace(end, kept);
        }
        self.neighbours.truncate(kept);
        self.neighbours.shrink_to_fit();
    }

    /// The same pairs, each turned around.
    pub(crate) fn reversed(&self) -> Self {
        let pairs =
            self.rows().zip(0..).flat_map(|(row, page)| row.iter().map(move |&n| (n, page)));
        Self::group(self.pages(), pairs)
    }

    pub(crate) fn pages(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn row(&self, page: usize) -> &[u32] {
        &self.neighbours[self.bounds[page]..self.bounds[page + 1]]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.bounds.array_windows().map(|&[start, end]| &self.neighbours[start..end])
    }

    /// For each page, how many times it stands in a row.
    pub(crate) fn occurrences(&self) -> Vec<u32> {
        let mut counts = vec![0; self.pages()];
        for &neighbour in &self.neighbours {
            counts[neighbour as usize] += 1;
        }
        counts
    }
}
