//! CLAHE in stages, over random patches.

use std::ops::Range;

use cutone::dynamic::{self, Depth, DynImage, DynView, Operation, PixelType};
use cutone::{ClaheRule, Rect, Shape, Stream};

use super::random::Random;

/// Cuts the scene into a few boxes of whole pictures' `planes`, and shuffles them.
fn cut(random: &mut Random, shape: Shape, planes: usize) -> Vec<(Rect, Range<usize>)> {
    let mut boxes = vec![[0..shape.width, 0..shape.height, 0..shape.frames / planes]];
    for _ in 0..5 {
        let (index, side) = (random.below(boxes.len()), random.below(3));
        let (mut other, whole) = (boxes[index].clone(), boxes[index][side].clone());
        if whole.len() > 1 {
            let at = whole.start + 1 + random.below(whole.len() - 1);
            (boxes[index][side].end, other[side].start) = (at, at);
            boxes.insert(random.below(boxes.len() + 1), other);
        }
    }
    boxes
        .into_iter()
        .map(|[x, y, pictures]| (Rect::new(x.start, y.start, x.len(), y.len()), pictures))
        .collect()
}

/// Counts the scene in some patches and enhances it in others. A picture has so many `planes`.
pub fn through_stages(
    stream: &Stream,
    rule: &ClaheRule,
    (src, mask, planes): (DynView, Option<DynView>, usize),
    depth: Depth,
    seed: u64,
) -> DynImage {
    let (scene, random) = (src.shape(), &mut Random(seed));
    let mut patches = || {
        cut(random, scene, planes).into_iter().map(move |(rect, pictures)| {
            let frames = pictures.start * planes..pictures.end * planes;
            let own = |mask| {
                if DynView::shape(&mask).frames == 1 { mask } else { mask.frames(pictures.clone()).unwrap() }
            };
            let masks = [mask.map(|mask| own(mask).view(rect).unwrap())];
            (src.view(rect).unwrap().frames(frames.clone()).unwrap(), masks, rect, frames)
        })
    };
    let mut counts: Option<DynImage> = None;
    for (patch, masks, rect, frames) in patches() {
        let counting = dynamic::count_tiles(rule, scene, (rect.x, rect.y, frames.start)).masked_each(&masks);
        match &mut counts {
            Some(counts) => stream.apply_into(counting, patch, counts).unwrap(),
            None => counts = Some(stream.apply(counting, patch).unwrap()),
        }
    }
    let tables = stream.apply(dynamic::tile_tables(rule, scene, src.pixel_type()), &counts.unwrap()).unwrap();
    let mut result =
        DynImage::zeros(stream, scene, PixelType::new(depth, src.pixel_type().channels)).unwrap();
    for (patch, masks, rect, frames) in patches() {
        let applying = dynamic::apply_tiles(rule, scene, (rect.x, rect.y, frames.start), &tables, depth);
        let dst = result.as_view_mut().view_mut(rect).unwrap().frames_mut(frames).unwrap();
        stream.apply_into(applying.masked_each(&masks), patch, dst).unwrap();
    }
    result
}
