//! Puts the game's frame buffer on the graphics card, and draws it scaled.

use crate::Picture;

/// Good for pictures of one size and one look.
pub(super) struct PicturePainter {
    crt: bool,
    texture: wgpu::Texture,
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl PicturePainter {
    pub fn new(device: &wgpu::Device, target: wgpu::TextureFormat, picture: &Picture) -> Self {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: picture.size.0, height: picture.size.1, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            // What the target encodes on writing must be decoded on reading, or the colours would shift.
            format: if target.is_srgb() { format.add_srgb_suffix() } else { format },
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let module = &device.create_shader_module(wgpu::include_wgsl!("picture.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("picture"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("corner"),
                buffers: &[],
                compilation_options: Default::default(),
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if picture.crt { "crt" } else { "sharp" }),
                targets: &[Some(target.into())],
                compilation_options: Default::default(),
            }),
            multiview_mask: None,
            cache: None,
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let view = texture.create_view(&Default::default());
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("picture"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
            ],
        });
        Self { crt: picture.crt, texture, pipeline, bindings }
    }

    pub fn suits(&self, picture: &Picture) -> bool {
        self.crt == picture.crt && (self.texture.width(), self.texture.height()) == picture.size
    }

    pub fn paint(&self, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass, picture: &Picture) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(picture.size.0 * 4), ..Default::default() };
        queue.write_texture(self.texture.as_image_copy(), picture.pixels, layout, self.texture.size());
        let place = picture.place;
        pass.set_viewport(place.left(), place.top(), place.width(), place.height(), 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..4, 0..1);
    }
}
