//! Divides a rectangle into tiles that are as square as their sizes allow.

#[derive(Debug, Clone, Copy)]
pub struct Tile {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A tile for each size, with an area in proportion to it. The sizes are positive, and the largest comes first.
pub fn divide(mut free: Tile, sizes: &[usize]) -> Vec<Tile> {
    let scale = free.width * free.height / sizes.iter().sum::<usize>() as f64;
    let areas: Vec<f64> = sizes.iter().map(|size| *size as f64 * scale).collect();
    let (mut tiles, mut rest) = (Vec::new(), &areas[..]);
    while !rest.is_empty() {
        // A strip runs along the shorter side, and takes tiles for as long as that makes them squarer.
        let side = free.width.min(free.height);
        let mut taken = 1;
        while taken < rest.len() && worst_ratio(&rest[..=taken], side) <= worst_ratio(&rest[..taken], side) {
            taken += 1;
        }
        tiles.extend(cut_strip(&mut free, &rest[..taken]));
        rest = &rest[taken..];
    }
    tiles
}

fn worst_ratio(strip: &[f64], side: f64) -> f64 {
    let thickness = strip.iter().sum::<f64>() / side;
    let ratios = strip.iter().map(|area| area / (thickness * thickness));
    ratios.map(|ratio| ratio.max(ratio.recip())).fold(1.0, f64::max)
}

fn cut_strip(free: &mut Tile, strip: &[f64]) -> Vec<Tile> {
    let is_upright = free.width >= free.height;
    let thickness = strip.iter().sum::<f64>() / free.width.min(free.height);
    let (mut tiles, mut offset) = (Vec::new(), 0.0);
    for area in strip {
        let length = area / thickness;
        tiles.push(match is_upright {
            true => Tile { x: free.x, y: free.y + offset, width: thickness, height: length },
            false => Tile { x: free.x + offset, y: free.y, width: length, height: thickness },
        });
        offset += length;
    }
    *free = match is_upright {
        true => Tile { x: free.x + thickness, width: free.width - thickness, ..*free },
        false => Tile { y: free.y + thickness, height: free.height - thickness, ..*free },
    };
    tiles
}

#[cfg(test)]
mod tests {
    use super::{Tile, divide};

    proptest::proptest! {
        #[test]
        fn tiles_are_in_proportion_inside_and_apart(mut sizes in proptest::collection::vec(1..5000_usize, 1..40)) {
            sizes.sort_by(|left, right| right.cmp(left));
            let tiles = divide(Tile { x: 0.0, y: 0.0, width: 700.0, height: 300.0 }, &sizes);
            let scale = 700.0 * 300.0 / sizes.iter().sum::<usize>() as f64;
            for (at, tile) in tiles.iter().enumerate() {
                assert!((tile.width * tile.height - sizes[at] as f64 * scale).abs() < 0.01);
                assert!(tile.x + tile.width < 700.01 && tile.y + tile.height < 300.01);
                for earlier in &tiles[..at] {
                    assert!(tile.x > earlier.x + earlier.width - 0.01 || tile.y > earlier.y + earlier.height - 0.01);
                }
            }
        }
    }
}
