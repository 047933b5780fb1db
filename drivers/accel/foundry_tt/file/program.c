// SPDX-License-Identifier: GPL-2.0-only
/* Decides who may load a program, and copies its images in. */
#include <linux/iommu.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "file/program.h"
#include "lib/place.h"
#include "params.h"

static void program_release(struct ftt_object *object)
{
	ftt_code_release(&container_of(object, struct ftt_program, object)->code);
}

const struct ftt_object_type ftt_program_type = {
	.name = "program",
	.size = sizeof(struct ftt_program),
	.release = program_release,
};

/* The chip has no memory protection: only an IOMMU keeps a program out of the host's memory. */
static int program_check_permission(struct ftt_device *fdev, struct ftt_reason *why)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(fdev->drm.dev);
	bool allowed = READ_ONCE(ftt_allow_user_programs);

	if ((allowed && domain && iommu_is_dma_domain(domain)) || capable(CAP_SYS_RAWIO))
		return 0;
	return ftt_refuse(why, -EPERM,
			  "a program can reach the whole card, so loading one needs CAP_SYS_RAWIO, or the module parameter allow_user_programs and a translating IOMMU%s",
			  allowed ? ", which this card is not behind" : "");
}

/* The file is copied once, so it cannot change between being checked and being used. */
static int program_add_image(struct ftt_device *fdev, struct ftt_program *program,
			     const struct drm_ftt_image *image, struct ftt_reason *why)
{
	void *blob __free(kvfree) = NULL;
	struct ftt_elf elf;

	if (image->size > DRM_FTT_MAX_IMAGE_BYTES)
		return ftt_refuse(why, -E2BIG, "the file has %u bytes; the limit is %u", image->size,
				  DRM_FTT_MAX_IMAGE_BYTES);
	blob = kvmalloc(image->size, GFP_KERNEL_ACCOUNT);
	if (!blob)
		return -ENOMEM;
	if (copy_from_user(blob, u64_to_user_ptr(image->address), image->size))
		return ftt_refuse(why, -EFAULT, "the file cannot be read");
	return ftt_elf_parse(&elf, blob, image->size, why) ?:
	       ftt_code_add(&program->code, &fdev->hw, image->processor, &elf, why);
}

static int program_add_images(struct ftt_device *fdev, struct ftt_program *program,
			      const struct drm_ftt_array *images, struct ftt_reason *why)
{
	for (u32 i = 0; i < images->count; i++) {
		struct drm_ftt_image image;
		struct ftt_reason inner;
		int err = ftt_array_read(images, "images", i, &image, sizeof(image), why);

		if (err)
			return err;
		if (image.processor >= FTT_PROCESSORS)
			return ftt_refuse(why, -EINVAL, "processor %u is unknown", image.processor);
		image.processor = array_index_nospec(image.processor, FTT_PROCESSORS);
		if (program->code.processors & BIT(image.processor))
			return ftt_refuse(why, -EINVAL, "%s has two images",
					  ftt_processor_name(image.processor));
		err = program_add_image(fdev, program, &image, &inner);
		if (err == -ENOMEM)
			return err;
		if (err)
			return ftt_refuse(why, err, "%s: %s", ftt_processor_name(image.processor),
					  inner.text);
	}
	return 0;
}

int ftt_program_create_ioctl(struct ftt_client *client, struct drm_ftt_program_create *args,
			     struct ftt_reason *why)
{
	struct ftt_program *program;
	int err;

	err = program_check_permission(client->fdev, why) ?: ftt_check_flags(args->flags, 0, 0, why) ?:
	      ftt_array_check(&args->images, "images", 1, FTT_PROCESSORS, why);
	if (err)
		return err;
	program = ftt_object_create(client, &ftt_program_type, why);
	if (IS_ERR(program))
		return PTR_ERR(program);
	/* Its size is known only now, and cannot be more than the five slabs. */
	err = program_add_images(client->fdev, program, &args->images, why) ?:
	      ftt_charge_add(&program->object.charge, FTT_REGION_HOST,
			     PAGE_ALIGN(program->code.dma->bytes), why);
	if (err) {
		ftt_object_put(&program->object);
		return err;
	}
	return ftt_object_publish(client, &program->object, &args->handle, why);
}
